#pragma once

#include <vector>

#include "solvers/exact/box.hpp"
#include "solvers/exact/truncation.hpp"

namespace foster {

/// The walls of a truncation whose law is known. To first order, clipping changes the
/// cost by the stationary rate at which distance is clipped away, times the slope of the relative values along that
/// variable.
std::vector<Wall> measure_walls(const Truncation& truncation);

/// The box that the model and the policy compare the state within, as far as the stencil has seen.
Box landmark_box(const Stencil& stencil, const Problem& problem);

}  // namespace foster
