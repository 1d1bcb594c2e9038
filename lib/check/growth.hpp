#pragma once

#include "lib/check/mixture.hpp"

namespace foster {

/// What the moves on a closed set are like.
struct Regularity {
  bool tame = true;     // the chain cannot explode, and every moment is finite at finite times
  bool bounded = true;  // rates and jumps are bounded, but for the draws

  /// Takes in polynomial moves on the probe's cell. If fast jumps lead outward, it gives a polynomial that must not be
  /// negative there for them to be tame.
  std::optional<Polynomial> observe(const Model& model, Probe& probe, const Mixture& mixture);
};

/// The degree in those of the first `variables` that are unbounded in a box.
int degree_in_large(const Polynomial& p, std::span<const Range> box, int variables);

}  // namespace foster
