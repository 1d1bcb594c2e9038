#pragma once

#include "verify/claims/measured.hpp"

namespace foster {

struct RegretRun {
  int iterations = 0;
  double regret = 0;
  double bound = 0;        // sqrt(T ln|A| / 2) E*[p_s M_s]
  double range_ratio = 0;  // the bound is promised only if this is at most 1
};

struct RegretEvidence {
  std::vector<RegretRun> theorem, quadratic;  // by step scale; at least two each, the shortest first
  double regret_on_double_box = 0;            // of the first quadratic run
  double best_in_class = 0;
  MeasuredCost optimum;
  double threshold = 0;
  std::string box;
};

RegretEvidence measure_regret(const Trial& trial);
Finding decide(const RegretEvidence& evidence);

}  // namespace foster
