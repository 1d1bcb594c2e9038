#pragma once

#include "verify/claims/npg/policy_class.hpp"

namespace foster {

struct RegretEvidence {
  std::vector<RegretRun> theorem, quadratic;  // by step scale; at least two each, the shortest first
  double regret_on_double_box = 0;            // of the first quadratic run
  double best_in_class = 0;
  MeasuredCost optimum;
};

RegretEvidence measure_regret(PolicyClass& policies);
Finding decide(const RegretEvidence& evidence);

}  // namespace foster
