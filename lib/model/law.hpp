#pragma once

#include <span>
#include <vector>

#include "lib/model/model.hpp"

namespace foster {

/// Throws Fault unless these are parameters that the draw's law can take.
void check_parameters(const Draw& draw, std::span<const double> parameters);

struct Mass {
  Int value = 0;
  Rational probability;
};

/// A finite law that stands for a Poisson, geometric or binomial one: probabilities are rounded to multiples of
/// 2^-52, which ends the tail, and sum to 1. A binomial of at most 64 trials is exact.
/// Throws OutOfBudget past limits::outcomes.
std::vector<Mass> finite_law(const Draw& draw, std::span<const Rational> parameters);

}  // namespace foster
