#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "lib/base/budget.hpp"
#include "lib/nn/actor.hpp"
#include "lib/sim/batch_means.hpp"
#include "lib/sim/environment.hpp"
#include "solvers/learn/ppo_options.hpp"

namespace foster {

struct [[nodiscard]] PpoResult {
  struct Checkpoint {
    std::int64_t steps;
    Actor actor;
  };

  Actor actor;      // after the last update
  BatchMeans cost;  // the true cost paid while learning
  std::int64_t steps = 0;
  double seconds = 0;
  bool out_of_budget = false;        // time ran out before the last step or update
  std::int64_t skipped_updates = 0;  // minibatches whose gradient was not finite, as when costs overflow a float
  std::vector<Checkpoint> checkpoints;
};

/// Where a run keeps its state, so that after being killed it goes on to the same result.
struct Resumption {
  std::filesystem::path file;  // empty for none
  std::string environment;     // tells this environment from any other
  double seconds = 10;         // between saves
};

/// Minimises cost per unit of time by average-reward PPO, along one trajectory that is never reset.
///
/// Takes:  exactly options.steps steps unless time runs out. A last rollout that falls short is not learned from.
/// Gives:  the same result for the same seed, environment and instruction set; no guarantee of stability.
/// Cost:   for each step, at most `epochs` forward and backward passes through two networks, on one thread.
/// Throws: InputError for invalid options, or for a saved state that belongs to another run.
PpoResult learn_ppo(Environment& environment, const PpoOptions& options, const Budget& budget = {},
                    const Resumption& resumption = {});

}  // namespace foster
