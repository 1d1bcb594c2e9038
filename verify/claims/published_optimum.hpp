#pragma once

#include "verify/claims/measured.hpp"

namespace foster {

struct PublishedEvidence {
  std::string printed;
  double value = 0, half_unit = 0;  // of its last digit
  MeasuredCost optimum;
};

PublishedEvidence measure_published(const Trial& trial);
Finding decide(const PublishedEvidence& evidence);

}  // namespace foster
