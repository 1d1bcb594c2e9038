#pragma once

#include "solvers/certify/lyapunov.hpp"
#include "solvers/exact/solution.hpp"

namespace foster {

/// Proved bounds on the cost, from a box that grows until they meet the tolerance, stop narrowing, or the budget ends.
/// Without a family the model must be finite, and the box grows until it is whole.
///
/// The status is `certified` if any box gave both bounds, and otherwise `inconclusive` with the reason in the note.
Solution table_bounds(Question& question, LyapunovFamily* family, const SolveOptions& options, const Budget& budget);

}  // namespace foster
