#pragma once

#include "solvers/exact/truncation.hpp"

namespace foster {

/// An unbounded variable that may run away far beyond the box, although the truncated cost has settled. That takes
/// rates, or a policy, that change out there. The truncation's law must be known.
///
/// The states near each wall are moved ever further out, and their pushes outward are averaged by their stationary
/// law, corrected for how long each is now held. Then all the variables are moved out together. These are tests, and no
/// proof.
std::optional<int> runaway_variable(const Truncation& truncation, const Problem& problem);

}  // namespace foster
