#pragma once

#include "solvers/certify/question.hpp"
#include "solvers/exact/truncation.hpp"

namespace foster {

/// A table that the checker can take: nothing so near 0 that products with it would underflow.
Vector flushed(Vector values);

/// Moves a solution's residual away from `side` by more than its rounding at each state, and updates its bracket. The
/// largest rounding is often at rare states, so the bound on that side gains all but its stationary mean.
void leave_room_for_rounding(const Stencil& stencil, const Control& control, SolverPlan& plan, int side,
                             FiniteSolution& solution, const Budget& budget);

/// Adds the tables for a truncation whose gain differs from state to state.
void add_gain_tables(const Truncation& whole, Certificate& certificate);

/// A function whose drift under a solved policy is -1 at every state but the start. If the stencil has exits, they
/// lead to values of `exit_values`.
Vector hitting_times(const Stencil& stencil, const RowTable& weights, SolverPlan& plan, const Vector& exit_values,
                     const Budget& budget);

}  // namespace foster
