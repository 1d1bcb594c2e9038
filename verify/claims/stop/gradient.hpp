#pragma once

#include "verify/claims/stop/cost_growth.hpp"

namespace foster {

/// For a queue with two actions, the second of which is taken with probability theta.
struct GradientEvidence {
  struct Sample {
    double theta = 0;
    CostGrowth growth;
    double formula = 0;  // E[Q d log pi / d theta], over a finite horizon
  };

  std::vector<Sample> samples;  // in order of theta
};

GradientEvidence measure_gradient(const Trial& trial);
Finding decide(const GradientEvidence& evidence);

}  // namespace foster
