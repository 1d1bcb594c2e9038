#pragma once

#include "lib/learned/lookahead.hpp"
#include "solvers/learn/auto/experience.hpp"

namespace foster {

/// What each action does, in each context that the data can tell apart.
struct StepLaws {
  struct Law {
    double time = 0;  // for which it was tried
    double cost = 0;  // what the action adds to the cost rate, up to a term that all actions share in a situation
    std::vector<std::pair<int, double>> moves;  // the number of each, with its rate
  };

  Contexts contexts;
  std::vector<Law> laws;

  double cost(std::span<const std::int64_t> situation, int action) const {
    return laws.empty() ? 0 : laws[contexts.of(situation, action)].cost;
  }
};

/// Grows a tree for each action, splitting wherever the cost or a flow differs significantly. A flow is the rate at
/// which one part of the state rises, or falls. The costs take one step toward least squares from those of `earlier`.
StepLaws find_step_laws(const Experience& experience, const StepLaws& earlier);

/// Gives contexts one value of a flow wherever the data cannot tell theirs apart.
///
/// Arrivals that no action affects then cancel exactly between actions. Left apart, their noise would be multiplied by
/// the slope of V, which in heavy traffic is hundreds of times the gap between two actions.
void pool_flows(const PointNumbers& moves, std::vector<StepLaws::Law>& laws);

}  // namespace foster
