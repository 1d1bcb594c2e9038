#pragma once

#include "lib/policy/table.hpp"
#include "solvers/exact/solution.hpp"

namespace foster {

/// The average cost and the relative values of a problem, on a box that grows until they settle, with no proof.
///
/// The status is `estimated` once the box is past every constant that the state is compared with, the cost has
/// stopped changing, and the walls' first-order effect is small. Otherwise it is `inconclusive`.
Solution estimate(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget);

/// The minimiser's choices in a solved problem, on the states where `keep` is true.
PolicyTable minimiser_table(const Stencil& stencil, const FiniteSolution& solution,
                            const std::function<bool(StateIndex)>& keep = {});

}  // namespace foster
