#pragma once

#include "lib/policy/threshold.hpp"
#include "solvers/exact/stencil.hpp"

namespace foster {

/// Who picks the action in each state: a fixed policy, the minimiser, or each for a share of the time.
struct Control {
  RowTable fixed;  // how often the fixed policy uses each row; empty if the minimiser has it all
  Vector share;    // the minimiser's, in each state, beside a fixed policy; empty if it has none

  static Control optimal() { return {}; }
  static Control following(const Stencil& stencil, Policy& policy);
  /// The minimiser acts as the inner policy.
  static Control under(const Stencil& stencil, const Threshold& threshold);

  bool is_fixed() const { return !fixed.empty() && share.empty(); }
  double share_at(StateIndex state) const { return fixed.empty() ? 1 : share.empty() ? 0 : share[state]; }
};

/// How often each row is used when the minimiser takes, in each group, the first row of least value.
RowTable greedy_weights(const Stencil& stencil, const Control& control, const RowTable& values);

/// A policy's probability of each action, for each joint observation in turn, in a reachable state.
void action_probabilities(const Patterns& patterns, Policy& policy, std::span<const Int> state, Vector& out);

/// The minimiser's: 1 for the first allowed action of least value, at the k-th state of a run.
void greedy_probabilities(const Run& run, StateIndex k, const RowTable& values, int actions, Vector& out);

/// Adds to `weights` the rows that such probabilities use at the k-th state of a run, times `share`.
void add_row_weights(const Stencil& stencil, const Run& run, StateIndex k, const Vector& probabilities, double share,
                     RowTable& weights);

/// The widest gap between the values of rows that one observation leaves to choose from, at the k-th state of a run.
inline double range_of_choices(const Run& run, StateIndex k, const RowTable& values) {
  const auto value = [&](int row) { return values[run.entry(row, k)]; };
  double range = 0;
  for (const Pattern::Group& group : run.pattern->groups) {
    if (group.rows.size() < 2) continue;
    const auto [least, most] = std::ranges::minmax(group.rows, {}, value);
    range = std::max(range, value(most) - value(least));
  }
  return range;
}

}  // namespace foster
