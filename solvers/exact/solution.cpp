#include "solvers/exact/solution.hpp"

#include <array>
#include <cmath>

namespace foster {

std::string_view to_string(Status status) {
  constexpr std::array names{"inconclusive", "estimated", "certified", "unstable"};
  return names[std::size_t(status)];
}

std::string_view to_string(Stop stop) {
  constexpr std::array names{"met", "out of time", "out of memory", "stalled", "no argument", "fixed"};
  return names[std::size_t(stop)];
}

double Solution::Figure::relative_error() const {
  if (value && error == 0) return 0;
  const double ratio = value ? error / std::max(unit, std::abs(*value)) : std::nan("");
  return std::isnan(ratio) ? infinity : ratio;
}

Solution::Figure Solution::Figure::between(double lower, double upper, double unit) {
  return {{lower + (upper - lower) / 2, lower, upper}, upper - lower, unit};
}

}  // namespace foster
