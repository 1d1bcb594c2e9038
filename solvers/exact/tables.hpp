#pragma once

#include <string>
#include <vector>

#include "lib/policy/table.hpp"
#include "solvers/exact/solution.hpp"

namespace foster {

struct Table {
  std::vector<std::string> columns;
  Vector cells;  // row by row

  std::size_t rows() const { return cells.size() / columns.size(); }
  double at(std::size_t row, std::size_t column) const { return cells[row * columns.size() + column]; }
  std::string to_csv() const;
};

/// Each state whose relative value has settled to `tolerance`: its variables, `value` and `probability`.
Table state_table(const Solution& solution, double tolerance);

/// Each allowed action in those states: the state, observations and decisions, `probability` and `q`.
///
/// q = V(s) + c(s, a) - J + (Q_a V)(s), which averages to V(s) under the policy. In slots it is the usual
/// c - J + E V(s'); in continuous time, q - V is the rate at which the action adds to the total cost.
Table action_table(const Solution& solution, const Problem& problem, double tolerance);

/// The probabilities of a solved problem's policy for each joint observation, at the k-th state of a run.
void policy_at(const Truncation& truncation, const Problem& problem, const RowTable& preference, const Run& run,
               StateIndex k, const Point& state, Vector& out);

/// The minimiser's choices in a solved problem.
PolicyTable minimiser_table(const Stencil& stencil, const FiniteSolution& solution);

}  // namespace foster
