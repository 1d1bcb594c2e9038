#pragma once

#include "verify/claims/npg/policy_class.hpp"

namespace foster {

struct MomentEvidence {
  double alpha = 0;
  MeasuredCost exponential, second;  // the greatest E exp(alpha |x|_2) and E|x|_2^2 over the class
  std::string drift;
};

MomentEvidence measure_moments(PolicyClass& policies);
Finding decide(const MomentEvidence& evidence);

}  // namespace foster
