#pragma once

#include <functional>

#include "solvers/certify/question.hpp"

namespace foster {

/// States from `from` to one at distance 0, each a possible successor of the one before, found best first; or none
/// within a fixed effort. If `direction` is not empty, each step stays possible when moved any way along it.
std::vector<Point> find_path(Question& question, const Point& from, const std::function<double(const Point&)>& distance,
                             const Point& direction = {});

/// How far a state is from a region, as the sum of what it lacks on each constraint.
double distance_to(const Region& region, const Point& state);

}  // namespace foster
