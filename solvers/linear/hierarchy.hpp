#pragma once

#include <vector>

#include "solvers/linear/chain.hpp"

namespace foster {

/// How the states of one level merge into those of the next coarser one.
struct Aggregation {
  std::vector<StateIndex> parent;
  StateIndex coarse_size = 0;
};

/// Merges pairs of neighbours along each variable, level by level, until few states are left. `pace` is the rate at
/// which each variable changes. Slow variables wait for the fast ones, since sweeps smooth the error only along those.
std::vector<Aggregation> aggregate(const StateSpace& space, Vector pace);

}  // namespace foster
