#pragma once

#include "verify/claims/measured.hpp"

namespace foster {

struct GapEvidence {
  MeasuredCost optimum;
  MeasuredCost maxweight;  // not sought unless the optimum is finite
};

GapEvidence measure_gap(const Trial& trial);
Finding decide(const GapEvidence& evidence);

}  // namespace foster
