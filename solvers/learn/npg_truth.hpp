#pragma once

#include "solvers/learn/critics/exact.hpp"
#include "solvers/learn/npg.hpp"

namespace foster {

/// The ground truth for a run of natural policy gradient: one box, the best in the class on it, and each iterate's
/// exact solution.
class NpgTruth {
 public:
  /// The arguments must outlive this. Throws OutOfBudget if no box fits.
  NpgTruth(const Model& model, const NpgOptions& options, const Problem& in_class, const PolicyPtr& first,
           const Budget& budget);

  const Truncation& best() const { return best_; }
  PoissonSeries& series() { return series_; }
  /// M_s, for the scales that need a box.
  StateScale scale();
  /// Takes in the critic's current iterate, which it has evaluated, and gives its cost.
  double record(Critic& critic, const StateScale& scale);
  NpgResult::Truth finish(const Vector& costs);

 private:
  /// The largest range of a state's values over its scale.
  double range_ratio(const RowTable& values, const Vector& scales) const;
  Vector on_states(const StateScale& scale) const;
  void record_error(LearnedCritic& critic);

  const Model& model_;
  const NpgOptions& options_;
  PolicyPtr first_;
  Truncation best_;
  PoissonSeries series_;
  Vector squares_, scales_;
  NpgResult::Truth result_;
};

}  // namespace foster
