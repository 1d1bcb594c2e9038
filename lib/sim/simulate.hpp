#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/budget.hpp"
#include "lib/base/estimate.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

struct SimulateOptions {
  std::int64_t steps = 1'000'000;  // slots, or jumps
  std::uint64_t seed = 1;
  double confidence = 0.95;
};

struct [[nodiscard]] Simulation {
  Estimate cost;                // empty if the run diverges, and without bounds if it is too short
  Estimate growth;              // of the cost rate, per unit of time
  std::vector<double> profile;  // the mean cost in each tenth of the run
  std::int64_t steps = 0;       // fewer than asked for if the time ran out
  double seconds = 0;
};

/// Follows a policy along one trajectory from the start state. Intervals are by batch means.
Simulation simulate(const Model& model, Policy& policy, const SimulateOptions& options = {}, const Budget& budget = {});

}  // namespace foster
