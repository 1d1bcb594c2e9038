#pragma once

#include "solvers/exact/solution.hpp"

namespace foster {

/// The average cost and the relative values of a problem: proved if it can be, else estimated, else inconclusive.
///
/// The model must outlive the result. Throws InputError for a fault of the model or the policy in a reachable state.
Solution solve(const Model& model, const Problem& problem, const SolveOptions& options = {}, const Budget& budget = {});

/// The same with no search for a proof, so at best `estimated`.
Solution estimate(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget);

/// Whether so many variables are unbounded that a box which holds the likely states will rarely fit.
bool has_many_dimensions(const Model& model);

/// The policy that a solution is about, defined on every state. If the cost is certified, it is the policy whose cost
/// the upper bound is for. Otherwise it is the truncated optimum where its values have settled, and `maxweight` or the
/// threshold's fallback beyond: near a wall the truncated optimum parks jobs to lose them, which is no policy to hand
/// on. Where MaxWeight diverges, the table looks inward instead.
PolicyPtr found_policy(const Solution& solution, const Problem& problem);

}  // namespace foster
