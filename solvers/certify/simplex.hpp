#pragma once

#include <optional>
#include <vector>

#include "lib/number/rational.hpp"

namespace foster {

/// Maximises objective . x over x >= 0 with rows . x <= bounds, exactly. Empty if there is no such x.
/// The caller keeps the maximum finite. This is a dense two-phase simplex with Bland's rule, for the tiny programs of
/// one cell, where an inequality that holds with equality needs multipliers that are exact.
std::optional<std::vector<Rational>> maximise_exactly(const std::vector<std::vector<Rational>>& rows,
                                                      const std::vector<Rational>& bounds,
                                                      const std::vector<Rational>& objective);

}  // namespace foster
