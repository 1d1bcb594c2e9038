#pragma once

#include "solvers/exact/pattern.hpp"

namespace foster {

/// The variables' ranges, narrowed wherever a weighted sum of them is never seen to rise near the start. This is a
/// guess: it chooses a box or a grid, and a proof shows that nothing leaves them.
Box conserved_ranges(Patterns& patterns);

}  // namespace foster
