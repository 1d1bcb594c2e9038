#pragma once

#include <unordered_set>

#include "lib/check/mixture.hpp"

namespace foster {

/// Replaces rates and costs that are not polynomials by some that are.
///
/// Each is a sum of polynomials times factors, such as a root or a ratio, and on a cell each factor lies between two
/// polynomials. A residual is affine in the factors, so an inequality holds if it does at the corners of their ranges.
class Envelopes {
 public:
  enum class Ratios : std::uint8_t {
    enclosed,
    cleared,  // where it can be, a denominator multiplies the whole mixture, whose rates then seem faster than they are
  };

  /// Mixtures of polynomial moves, of which the given ones are averages at each state of the probe's cell. Their
  /// weights need not be positive. Throws Rejected if a rate or a cost outgrows every polynomial.
  std::vector<Mixture> corners(Probe& probe, std::vector<Mixture> mixtures, Ratios ratios);

 private:
  std::unordered_set<Move, Hash> moves_;
};

}  // namespace foster
