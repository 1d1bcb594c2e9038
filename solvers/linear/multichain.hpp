#pragma once

#include "solvers/linear/chain_solver.hpp"

namespace foster {

/// Poisson's equation for a chain with several closed classes: Q gain = 0 and -Q e + gain = b.
/// Replaces b by e, which is 0 at one state of each class, and returns the gain from each state.
Vector multichain_poisson(const Chain& chain, const Classes& classes, Vector& b, SolverPlan& plan,
                          const Budget& budget);

/// The long-run share of time in each state, from `start`. `guess` may be empty.
Vector limiting_law(const ChainRows& rows, StateIndex start, const Vector& guess, double precision, SolverPlan& plan,
                    const Budget& budget);

}  // namespace foster
