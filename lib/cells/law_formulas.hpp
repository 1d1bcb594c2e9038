#pragma once

#include "lib/cells/formula.hpp"

// Stand-ins for the law of a draw, other than its rounding.

namespace foster {

/// Values of a draw, each with its weight.
using Masses = std::vector<std::pair<Formula, Formula>>;

/// Weights on 0, 1, ..., `moments` with as many moments of a Poisson law of mean `size`, or of a binomial law of `size`
/// trials.
Masses signed_law(const Formula& size, const std::optional<Formula>& chance, int moments);

/// Two values with the law's mean and about its variance. Empty if the law is narrow enough to add up in full.
Masses sketch_of(const Draw& draw, const std::vector<Rational>& parameters);

/// The true probabilities of the values below `last`, and then of all the others as if they were `last`.
struct LumpedLaw {
  Masses masses;
  Formula overshoot;  // the mean of the value less `last`, where that is positive

  /// The parameters are constants, and the law has more than one value. For a binomial law `last` is its trials.
  LumpedLaw(const Draw& draw, const std::vector<Formula>& parameters, Int last);
};

}  // namespace foster
