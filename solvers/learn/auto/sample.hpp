#pragma once

#include "lib/base/random.hpp"
#include "solvers/learn/auto/step_laws.hpp"

namespace foster {

/// Where V is fitted.
struct FitSample {
  struct Pick {
    int number = 0;
    double weight = 0;
  };
  struct State {
    std::vector<std::int64_t> situation;  // with any observation
    int like = 0;                         // a situation that was met, whose allowed actions it takes
    double weight = 0;
    double cost = 0;  // without what the actions add
  };

  std::vector<State> states;
  std::vector<Pick> observations;
  double step_time = 1;  // on average
};

/// Some of the states met, and a few that are only imagined: one of those, with one variable moved further out.
///
/// A queue that was always short tells nothing of V where it is long. Left to extrapolate, V may starve it there.
/// If the trajectory `has_escaped` once, the thousands of states on its way out count for less.
FitSample sample_states(const Experience& experience, const StepLaws& laws, const Lookahead& rule, bool has_escaped,
                        Random& random);

/// The largest |x|_1 met.
std::int64_t farthest_norm(const Experience& experience, const Lookahead& rule);

}  // namespace foster
