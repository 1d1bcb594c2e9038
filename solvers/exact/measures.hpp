#pragma once

#include "solvers/exact/solution.hpp"

namespace foster {

/// An expression of the state, the observations and the decisions, whose stationary mean is wanted.
class Measure {
 public:
  /// Throws InputError for a mistake in the text.
  Measure(const Model& model, const std::string& text);

  /// The model's dynamics, paying this expression alone.
  const Model& model() const { return model_; }

 private:
  Model model_;
};

struct [[nodiscard]] Means {
  std::vector<Solution::Figure> values;  // with no value where one did not settle
  std::string note;                      // why not
};

/// The stationary means of measures under a policy of finite cost, or under the optimum of each box, each to within
/// `tolerance` of the mean of its absolute value. They come from the stationary law, which is accurate relatively in
/// the tails too. The box grows from `first` until it is past every constant in the measures, and they have settled.
/// They are estimates, not proofs.
Means stationary_means(const Model& model, const Problem& problem, std::span<const Measure> measures, Box first,
                       double tolerance, const Budget& budget);

}  // namespace foster
