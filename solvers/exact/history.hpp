#pragma once

#include "solvers/exact/solution.hpp"
#include "solvers/exact/walls.hpp"

namespace foster {

/// One problem on a sequence of growing truncations, and what comparing them says of its values.
class History {
 public:
  /// The arguments must outlive this.
  History(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget);

  Patterns& patterns() { return *patterns_; }
  /// The relative error to aim for in the cost, which is below the tolerance if tables are wanted.
  double aim() const { return aim_; }
  /// What an error in the cost is measured against: the last cost, unless that cannot be told from 0.
  double scale() const { return std::max(std::abs(result.truncation->solution.gain), unit_of_zero_); }
  /// The same for a relative value: what that cost comes to in the time of one jump.
  double value_unit() const;
  /// The middle of bounds on the cost, or 0 if they hold that.
  Solution::Figure cost_between(double lower, double upper);

  /// Solves on the next set of states, starting from the last.
  std::shared_ptr<Truncation> solve(StateSpace states);
  /// The same, but roughly and only for a good start.
  const Truncation& warm_up(StateSpace states);
  /// Takes a solved truncation as the next, and brings `result` and what follows up to date.
  void add(const std::shared_ptr<Truncation>& now);
  /// Whether its closed classes have gains that differ by more than the aim.
  bool has_several_gains() const;
  /// Whether rounding kept the last one from being solved as closely as the aim needs.
  bool is_stiff() const { return !(result.truncation->solution.error <= aim_ * scale()); }

  Solution result;  // of the last truncation, with its change from the one before as the error
  std::vector<Wall> walls;
  bool short_of_landmarks = false;

  /// Whether the box holds the states asked for, and their values have settled.
  bool values_settled() const;
  /// Whether the last few costs rose in step with the box.
  bool keeps_rising() const;
  /// The next box, for the walls' errors to sum to `target`. It moves toward any state asked for, and if
  /// `past_landmarks`, toward those.
  Box next_box(double target, bool past_landmarks) const;
  /// "4.2 on 10 x 10, 4.9 on 20 x 20"
  std::string last_costs() const;
  /// Fills in result.relaxation, if it was asked for and the budget allows.
  void find_relaxation();

 private:
  void compare(const Truncation& now, const Truncation* before);

  const Model& model_;
  const Problem& problem_;
  const SolveOptions& options_;
  const Budget& budget_;
  double aim_;
  std::shared_ptr<Patterns> patterns_;
  std::shared_ptr<Truncation> warm_;
  Box landmarks_, asked_;
  double last_change_ = 0;
  double unit_of_zero_ = 0;
  std::vector<std::shared_ptr<Truncation>> small_;  // candidates for the relaxation time
};

/// A value whose relative error is above this has not settled, whatever the tolerance.
inline constexpr double loosest_tolerance = 1e-2;

}  // namespace foster
