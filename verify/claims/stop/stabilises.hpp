#pragma once

#include "verify/claims/learning.hpp"

namespace foster {

struct StabilityEvidence {
  struct Learner {
    std::string name;
    LearningRuns runs;     // one for each seed
    LearningRuns retries;  // with the authors' later settings; only where those could save it from refutation
    std::vector<std::vector<Grade>> grades;  // for each seed, of each checkpoint; only of runs past the warm-up
  };

  Yardstick yardstick;
  std::vector<Learner> learners;
  LearningRun control;  // plain PPO, on the first seed; it does not bear on the verdict
  std::int64_t steps = 0;
  std::uint64_t first_seed = 1;
  double final_weight = 0;  // w(t), the weight of the true cost, at the last step
};

StabilityEvidence measure_stability(const Trial& trial);
Finding decide(const StabilityEvidence& evidence);

}  // namespace foster
