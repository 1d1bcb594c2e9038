#pragma once

#include <map>

#include "solvers/exact/tables.hpp"
#include "verify/plot.hpp"

namespace foster {

/// Which part of a model's states is drawn.
struct Slice {
  /// Reads "x[3]=0; up=[1,1]". The first two state variables left free are the axes, long ones before short, and the
  /// rest keep their start. Throws InputError for a mistake, or if nothing is left to draw.
  Slice(const Model& model, const std::string& text);

  std::vector<int> axes;
  std::map<int, Int> fixed;  // by slot: the rest of the state, and any observations given
};

/// "policy", "values" and "law", from a solution's tables. A plot that would be empty is left out.
/// Where the slice leaves the observations open, the policy is drawn for those under which it varies most.
std::map<std::string, Plot> draw_solution(const Model& model, const Slice& slice, const Table& states,
                                          const Table& actions);

}  // namespace foster
