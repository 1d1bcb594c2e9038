#pragma once

#include "solvers/certify/question.hpp"

namespace foster {

/// A proof that the cost is infinite, under the policy in question or under all of the class, from functions on the
/// grid of one depth. Past depth 0, the grid is also cut where the model's cells end, and for one policy any closed
/// set that a path reaches will do. Throws Rejected if there is no closed set.
std::optional<Certificate> find_instability(Question& question, int depth);

}  // namespace foster
