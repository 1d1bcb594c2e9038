#pragma once

#include "lib/check/mixture.hpp"
#include "lib/check/tails.hpp"
#include "lib/model/state_space.hpp"

namespace foster {

/// The tails of the draws at the states of a table, under all actions. `laws` are all that are rounded there.
///
/// Calls `visit` with the states that a step can reach when some draw is not among its law's likely values, unless the
/// table holds all that the variables' ranges allow. Throws Rejected if they are too many.
Tails table_tails(Mixer& mixer, std::vector<const FiniteLaw*> laws, const StateSpace& space,
                  const std::function<void(const Point&)>& visit);

}  // namespace foster
