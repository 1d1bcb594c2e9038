#pragma once

#include "verify/claims/learning.hpp"

namespace foster {

/// A claim about learning runs, as a list of things that they should show.
struct Experiment {
  struct Expectation {
    enum class Kind : std::uint8_t { settles, diverges, beats };
    Kind kind = Kind::settles;
    Arm arm, other;  // the latter only for `beats`
  };
  struct Picture {
    std::string caption;
    std::vector<Arm> arms;
  };
  std::vector<Expectation> expectations;
  std::vector<Picture> pictures;

  void expect_settles(Arm arm) { expectations.push_back({Expectation::Kind::settles, std::move(arm)}); }
  void expect_diverges(Arm arm) { expectations.push_back({Expectation::Kind::diverges, std::move(arm)}); }
  void expect_beats(Arm arm, Arm other) {
    expectations.push_back({Expectation::Kind::beats, std::move(arm), std::move(other)});
  }
};

/// How every experiment is decided, to follow a claim's own rule.
inline constexpr std::string_view experiment_rule =
    " A run settles if its last fifth costs at most 10 max(1, optimum) and its growth is not significantly positive, "
    "and "
    "diverges if both fail; a learner does so if four fifths of its seeds do. One learner beats another if the 95% "
    "interval of the logarithm of the ratio of their last fifths, paired by seed, lies below 0. Supported if all of "
    "this "
    "is seen. Refuted if the opposite of some part is seen, and again with the settings of the authors' later code. "
    "Either needs five seeds of 4 million steps.";

struct ExperimentEvidence {
  Yardstick yardstick;
  std::map<std::string, LearningRuns> runs;     // by label
  std::map<std::string, LearningRuns> retries;  // likewise, with the later settings, where an expectation failed
  std::int64_t steps = 0;
  std::uint64_t first_seed = 1;
};

ExperimentEvidence run_experiment(const Trial& trial, const Experiment& experiment);
Finding decide(const Experiment& experiment, const ExperimentEvidence& evidence);

/// A claim that is an experiment, which may depend on the trial.
template <Experiment (*Design)(const Trial&)>
Claim experiment_claim(std::string id, std::string statement, const std::string& rule) {
  const auto judge = [](const Trial& trial) {
    const Experiment experiment = Design(trial);
    return decide(experiment, run_experiment(trial, experiment));
  };
  return {std::move(id),
          std::move(statement),
          rule + std::string(experiment_rule),
          {"seconds", "steps", "seed", "seeds"},
          judge,
          true};
}

}  // namespace foster
