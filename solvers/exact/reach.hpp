#pragma once

#include "lib/model/state_space.hpp"
#include "solvers/exact/pattern.hpp"

namespace foster {

/// The states that the start reaches under some actions without leaving the box, numbered along its longest side.
/// Cost: proportional to the number of line segments, where jumps move segments whole.
StateSpace reachable_states(Patterns& patterns, const Box& box, std::span<const Point> other_starts = {});

int longest_side(const Box& box);

/// Whether a jump takes neighbours along `axis` to one state (0), to neighbours along it (1), or elsewhere (empty).
std::optional<int> stride_along(const Jump& jump, int axis);

}  // namespace foster
