#pragma once

#include "verify/claims/stop/cost_growth.hpp"

namespace foster {

struct RateStabilityEvidence {
  struct Run {
    std::string policy;
    CostGrowth growth;
    Series cost, norm;    // E c(s_T) and E|x_T|_1
    MeasuredCost square;  // the stationary mean of |x|_2^2; sought only if the cost is finite
  };

  bool has_one_policy = false;
  std::vector<Run> runs;
};

RateStabilityEvidence measure_rate_stability(const Trial& trial);
Finding decide(const RateStabilityEvidence& evidence);

}  // namespace foster
