#pragma once

#include <gmpxx.h>

#include <vector>

#include "lib/base/budget.hpp"

namespace foster {

/// A decision problem that every policy ends, solved in as many digits as it needs. The value V of each node has
///
///   0 = sum over its menus of the least  cost + sum of rate * (V(to) - V) - leak * V  among their rows.
struct EndingProblem {
  struct Row {
    mpf_class cost, leak;
    std::vector<std::pair<int, mpf_class>> jumps;
    int label = 0;  // the caller's
  };
  struct Menu {
    std::vector<Row> rows;
    std::size_t chosen = 0;
  };
  using Node = std::vector<Menu>;

  int bits = 0;
  std::vector<Node> nodes;

  mpf_class number(double value = 0) const { return {value, mp_bitcnt_t(bits)}; }

  /// Policy iteration from the rows now chosen, which it leaves optimal. Each policy is evaluated by elimination with
  /// no subtraction, so that no rare jump is lost. Throws OutOfBudget if one takes over `max_work` multiply-adds.
  std::vector<mpf_class> solve(double max_work, const Budget& budget);
};

}  // namespace foster
