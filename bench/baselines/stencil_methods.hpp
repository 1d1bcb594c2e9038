#pragma once

#include <optional>

#include "solvers/exact/bellman.hpp"

namespace foster::bench {

/// The e with -Q e + gain = b, by Eigen's sparse LU. Empty if the matrix is singular.
Vector poisson_by_lu(const Stencil& stencil, const RowTable& policy, const Vector& b);

// The textbook methods, on foster's own stencil so that they serve any model. Each gives the optimal cost once the
// residuals are within `tolerance` times it, or nothing if the budget runs out or the method breaks down.

/// Relative value iteration.
std::optional<double> by_plain_sweeps(const Stencil& stencil, double tolerance, const Budget& budget);

/// Policy iteration with Eigen's sparse LU.
std::optional<double> by_sparse_lu(const Stencil& stencil, double tolerance, const Budget& budget);

}  // namespace foster::bench
