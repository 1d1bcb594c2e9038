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
  std::int64_t fewest_steps = full_steps;

  void expect_settles(Arm arm) { expectations.push_back({Expectation::Kind::settles, std::move(arm)}); }
  void expect_diverges(Arm arm) { expectations.push_back({Expectation::Kind::diverges, std::move(arm)}); }
  void expect_beats(Arm arm, Arm other) {
    expectations.push_back({Expectation::Kind::beats, std::move(arm), std::move(other)});
  }
};

/// How every experiment is decided, to follow a claim's own rule.
inline constexpr std::string_view experiment_rule =
    " A run settles if its last fifth costs at most 10 max(1, optimum) and its growth is not significantly positive, "
    "and diverges if both fail; a learner does so if four fifths of its seeds do. One learner beats another if the 95% "
    "interval of the logarithm of the ratio of their last fifths, paired by seed, lies below 0. Supported if all of "
    "this is seen. Refuted if the opposite of some part is seen, unless that part holds with the "
    "settings of the authors' later code.";

struct ExperimentEvidence {
  Yardstick yardstick;
  std::map<std::string, LearningRuns> runs;     // by label
  std::map<std::string, LearningRuns> retries;  // likewise, with the later settings, where an expectation failed
  std::int64_t steps = 0;
  std::uint64_t first_seed = 1;
};

/// Where learners are compared: a model, or the junction.
struct Arena {
  Yardstick yardstick;
  std::size_t queues = 0;
  std::function<LearningRuns(const Arm&)> run;  // on each seed
};
Arena arena_of_model(const Trial& trial);

ExperimentEvidence run_experiment(const ClaimSettings& settings, const Arena& arena, const Experiment& experiment);
Finding decide(const Experiment& experiment, const ExperimentEvidence& evidence);

/// A claim that is an experiment, which may depend on the trial.
template <Experiment (*Design)(const Trial&)>
Claim experiment_claim(std::string id, std::string statement, const std::string& rule,
                       std::vector<std::string> settings = {}) {
  settings.insert(settings.end(), {"seconds", "steps", "seed", "seeds"});
  const auto judge = [](const Trial& trial) {
    const Experiment experiment = Design(trial);
    return decide(experiment, run_experiment(trial.settings, arena_of_model(trial), experiment));
  };
  return {std::move(id),
          std::move(statement),
          rule + std::string(experiment_rule) + " Either needs five seeds of 4 million steps.",
          std::move(settings),
          judge,
          true};
}

}  // namespace foster
