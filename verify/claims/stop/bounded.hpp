#pragma once

#include "lib/sim/simulate.hpp"
#include "verify/claims/claim.hpp"

namespace foster {

struct BoundedGrowthEvidence {
  struct Run {
    std::string policy;
    Simulation simulation;
  };

  double increment = 0;  // B
  int surveyed_states = 0;
  std::uint64_t seed = 0;
  std::vector<Run> runs;
};

BoundedGrowthEvidence measure_bounded_growth(const Trial& trial);
Finding decide(const BoundedGrowthEvidence& evidence);

}  // namespace foster
