#pragma once

#include "verify/claims/stop/cost_growth.hpp"

namespace foster {

struct MinimumEvidence {
  CostGrowth least;  // over all policies
  Series mean_cost;  // E c(s_T) under MaxWeight
};

MinimumEvidence measure_minimum(const Trial& trial);
Finding decide(const MinimumEvidence& evidence);

}  // namespace foster
