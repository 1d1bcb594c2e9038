#pragma once

#include <span>
#include <vector>

#include "lib/cells/probe.hpp"

namespace foster {

/// A state as a function of the state at the start of the step.
using SymbolicState = std::vector<Formula>;
SymbolicState identity_state(const Model& model);

/// Evaluates a model's expressions to formulas, under one action. An observation is pinned when it is read.
class Symbolic {
 public:
  Symbolic(const Model& model, Probe& probe, int action);

  /// Throws Fault where the expression has no value.
  Formula value(const Expression& expression, const SymbolicState& state);
  bool is_true(const Expression& expression, const SymbolicState& state);
  /// From now on an observation has this value, whatever the probe says.
  void suppose(int slot, Int value);
  void set_draw(Formula value) { draw_ = std::move(value); }
  /// Only the decisions are filled in.
  std::span<const Int> slots() const { return slots_; }

 private:
  const Model& model_;
  Probe& probe_;
  Point slots_;
  std::vector<int> supposed_;
  Formula draw_;
};

/// What `work` gives on the whole lattice, if it never asks the probe to branch.
std::optional<Formula> if_branchless(const Model& model, Arithmetic arithmetic,
                                     const std::function<Formula(Probe&)>& work);

}  // namespace foster
