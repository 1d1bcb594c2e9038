#pragma once

#include "solvers/certify/question.hpp"
#include "solvers/exact/history.hpp"

namespace foster {

/// Chooses each set of states to solve on. The refinement knows a set only as a StateSpace with walls.
class Frontier {
 public:
  /// The arguments must outlive this. Throws OutOfBudget if the model has too many dimensions for any set.
  Frontier(Question& question, History& history, const SolveOptions& options);

  /// Those of a closed set, if there is one, and otherwise those that the start reaches.
  StateSpace states(const ClosedSet* closed);
  bool is_fixed() const { return !options_.box.empty(); }
  /// Whether the set is much smaller than the variables' likely ranges.
  bool is_small_part() const;
  /// Whether it holds every state in which the policy in question may do anything.
  bool covers_policy() const { return hull(box_, question_.conduct.exempt) == box_; }

  /// For the errors of the history's walls to sum to `target`.
  void grow(double target, bool past_landmarks);
  void grow_everywhere();
  void grow_to_likely_ranges() { box_ = hull(box_, question_.ranges); }

  enum class Tails : std::uint8_t { stay, leave, reach_more };
  /// For a set that no likely value of a draw leaves. States that only the tails reach are added to the next set.
  Tails follow_tails(const Stencil& whole);

 private:
  Question& question_;
  History& history_;
  const SolveOptions& options_;
  Box box_;
  std::vector<Point> tail_states_;
};

}  // namespace foster
