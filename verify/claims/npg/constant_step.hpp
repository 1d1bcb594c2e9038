#pragma once

#include "verify/claims/npg/policy_class.hpp"

namespace foster {

struct ConstantStepEvidence {
  struct Size {
    std::string box;
    double states = 0;
    RegretRun constant, quadratic;  // the scale of the first is the largest |Q|
  };
  std::vector<Size> sizes;  // at least two, each with twice the sides of the one before
};

ConstantStepEvidence measure_constant_step(PolicyClass& policies);
Finding decide(const ConstantStepEvidence& evidence);

}  // namespace foster
