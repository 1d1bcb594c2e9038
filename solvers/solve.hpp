#pragma once

#include "solvers/exact/solution.hpp"

namespace foster {

/// The average cost and the relative values of a problem: proved if it can be, else estimated, else inconclusive.
///
/// The model must outlive the result. Throws InputError for a fault of the model or the policy in a reachable state.
Solution solve(const Model& model, const Problem& problem, const SolveOptions& options = {}, const Budget& budget = {});

/// The same with no checker, so at best `estimated`.
Solution estimate(const Model& model, const Problem& problem, SolveOptions options, const Budget& budget);

/// Whether so many variables are unbounded that a box which holds the likely states will rarely fit.
bool has_many_dimensions(const Model& model);

/// The policy that a solution with a cost is about, defined on every state: the one whose cost the upper bound is for.
PolicyPtr found_policy(const Solution& solution, const Problem& problem);

}  // namespace foster
