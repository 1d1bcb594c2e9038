#include "solvers/exact/solution.hpp"

#include <array>
#include <cmath>

namespace foster {

std::string_view to_string(Status status) {
  constexpr std::array names{"inconclusive", "estimated", "certified", "unstable"};
  return names[std::size_t(status)];
}

double Solution::Figure::relative_error() const {
  const double ratio = value ? error / std::max(1.0, std::abs(*value)) : std::nan("");
  return std::isnan(ratio) ? infinity : ratio;
}

Solution::Figure Solution::Figure::between(double lower, double upper) {
  return {{lower + (upper - lower) / 2, lower, upper}, upper - lower};
}

}  // namespace foster
