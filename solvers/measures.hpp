#pragma once

#include "solvers/solve.hpp"

namespace foster {

/// An expression of the state, the observations and the decisions, whose long-run mean is wanted.
class Measure {
 public:
  /// Throws InputError for a mistake in the text. The model must outlive this.
  Measure(const Model& model, const std::string& text);

  /// The mean under the policy of a solved problem. It is the cost of a model that pays this expression alone, so it
  /// has the same statuses and bounds. For an optimum it is the mean under a best policy for all the states that matter
  /// to the measure. This must outlive the result.
  Solution mean(const Problem& problem, const Solution& solved, double tolerance, const Budget& budget) const;

 private:
  const Model* model_;
  Model paying_;
};

}  // namespace foster
