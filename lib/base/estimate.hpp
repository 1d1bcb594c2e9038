#pragma once

#include <limits>
#include <optional>

namespace foster {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A quantity and its bounds: proved ones for an exact solver, a confidence interval for a simulation.
/// What is unknown or infinite is empty.
struct Estimate {
  std::optional<double> value;
  std::optional<double> lower;
  std::optional<double> upper;
};

}  // namespace foster
