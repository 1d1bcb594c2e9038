#pragma once

#include <cstdint>

#include "lib/base/budget.hpp"
#include "lib/base/estimate.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

struct GradeOptions {
  std::uint64_t seed = 1;  // of the run that learned the policy; the simulation takes another
  double tolerance = 1e-4;
  std::int64_t steps = 500'000;  // of the simulation
  double solving_seconds = 20;
};

struct [[nodiscard]] Grade {
  Estimate cost;       // empty if the policy diverges, or the budget ran out
  bool exact = false;  // from Poisson's equation, with this likely error; otherwise simulated, with an interval
  double error = 0;
  Estimate growth;  // in the simulation
  bool diverges = false;
};

/// Follows the policy for `options.steps`. The grade is empty if that is cut short, but it gets half a second even if
/// the time is up.
Grade grade_by_simulation(const Model& model, Policy& policy, const GradeOptions& options, const Budget& budget);

/// The cost of a learned policy. A short simulation looks for divergence first, since no box would ever settle then;
/// it also stands in where no box fits, or none in time. A policy also diverges if its truncated cost does not settle
/// and passes ten times the simulated one: it has a trap that the simulation missed.
Grade grade_policy(const Model& model, const PolicyPtr& policy, const GradeOptions& options, const Budget& budget);

}  // namespace foster
