#pragma once

#include <cstdint>

#include "lib/base/budget.hpp"
#include "lib/base/estimate.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

struct [[nodiscard]] Grade {
  Estimate cost;       // empty if the policy diverges
  bool exact = false;  // from Poisson's equation, with this likely error; otherwise simulated, with an interval
  double error = 0;
};

/// The cost of a learned policy. A short simulation looks for divergence first, since no box would ever settle then;
/// it also stands in where no box fits.
Grade grade_policy(const Model& model, const PolicyPtr& policy, std::uint64_t seed, const Budget& budget = {});

}  // namespace foster
