#pragma once

#include "solvers/exact/solution.hpp"

namespace foster {

/// The average cost and the relative values of a problem, on a box that grows until they settle, with no proof.
///
/// The status is `estimated` once the box is past every constant that the state is compared with, the cost has
/// stopped changing, the walls' first-order effect is small, and no variable runs away far out. Otherwise it is
/// `inconclusive`.
Solution estimate_on_boxes(const Model& model, const Problem& problem, const SolveOptions& options,
                           const Budget& budget);

}  // namespace foster
