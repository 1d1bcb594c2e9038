#pragma once

#include <memory>

#include "solvers/exact/policy_iteration.hpp"
#include "solvers/exact/problem.hpp"

namespace foster {

/// A problem, solved on one box.
struct Truncation {
  /// Starts from `previous`, the same problem on another box, if there is one.
  Truncation(std::shared_ptr<Patterns> shared_patterns, const Problem& problem, StateSpace states,
             const IterationOptions& options, const Truncation* previous);

  const StateSpace& space() const { return stencil.space(); }
  /// The relative value of a state, if it is in the box.
  std::optional<double> value_at(std::span<const Int> state) const;
  /// Works out `law`, or refines it, to about this relative precision.
  void find_law(double precision = 1e-9);
  /// The cost that the law gives, which must be known.
  double mean_cost() const;
  /// The size of cost below which one cannot be told from 0: a small share of the mean of |c|, or of its largest if
  /// that mean is 0. The law must be known.
  double unit_of_zero() const;

  Vector costs() const;

  std::shared_ptr<Patterns> patterns;
  Stencil stencil;
  Control control;
  SolverPlan plan;
  FiniteSolution solution;
  Vector law;  // the long-run share of time in each state
};

/// The policy that is greedy for h in the core of the box `known`, if there is one, and elsewhere most lowers the
/// squared distance from the start. Starting from it keeps clear of the nearly closed classes at the walls. Empty if
/// the policy is fixed.
RowTable homeward_policy(const Stencil& stencil, const Control& control, const Vector& h, const Box* known);

/// Values on one space carried to another. A state outside the first takes `missing`, or with `nearest` the value of
/// the state that it clips to.
Vector carried(const Vector& values, const StateSpace& from, const StateSpace& to, bool nearest, double missing = 0);

}  // namespace foster
