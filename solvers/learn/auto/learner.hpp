#pragma once

#include "lib/base/budget.hpp"
#include "lib/learned/lookahead.hpp"
#include "lib/sim/batch_means.hpp"

namespace foster {

struct AutoOptions {
  std::int64_t steps = 5'000'000;
  std::uint64_t seed = 1;  // of the exploration; the environment has its own
};

struct [[nodiscard]] AutoResult {
  Lookahead rule;
  BatchMeans cost;  // paid while learning
  std::int64_t steps = 0;
  double seconds = 0;
  std::string note;  // why it stopped short, if it did
};

/// Minimises cost per unit of time along one trajectory that is never reset, knowing nothing of the environment.
/// It learns what each action does, starts with MaxWeight on that, and improves by policy iteration. See docs/auto.md.
///
/// Needs:  observations that are whole numbers, with those past the state drawn afresh at each step.
/// Gives:  the same rule for the same seed and environment; no guarantee of stability.
/// Throws: InputError for an observation that is not whole, or more state variables than it takes.
AutoResult learn_auto(Environment& environment, const AutoOptions& options, const Budget& budget = {});

}  // namespace foster
