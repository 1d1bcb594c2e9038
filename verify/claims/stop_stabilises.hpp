#pragma once

#include "lib/base/estimate.hpp"
#include "verify/claims/claim.hpp"

namespace foster {

struct StabilityEvidence {
  struct Trajectory {
    std::vector<double> tenths;  // the mean true cost in each tenth of the run
    Estimate growth;
  };
  struct Learner {
    std::string name;
    std::vector<Trajectory> runs;  // one for each seed
    std::vector<Trajectory>
        retries;  // with the authors' later settings; only where those could save it from refutation
  };

  std::string reference_name;  // of a stable policy, the optimal one where that can be found
  double reference = 0;        // its cost
  std::vector<Learner> learners;
  Trajectory control;  // plain PPO, on the first seed; it does not bear on the verdict
  std::int64_t steps = 0;
  std::uint64_t first_seed = 1;
  double final_weight = 0;  // w(t), the weight of the true cost, at the last step
};

StabilityEvidence measure_stability(const Trial& trial);
Finding decide(const StabilityEvidence& evidence);

}  // namespace foster
