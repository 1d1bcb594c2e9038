#pragma once

#include <map>

#include "verify/claims/kept.hpp"

namespace foster {

/// A learner: `learn --method stop` or `--method ppo`, with some options.
struct Arm {
  std::string label;
  bool stop = true;
  std::map<std::string, std::string> settings;

  static Arm stop_q() { return {"STOP-Q"}; }
  static Arm stop_l() { return {"STOP-L", true, {{"potential", "cost"}}}; }
  static Arm ppo() { return {"plain PPO", false}; }
  Arm with(std::string new_label, const std::map<std::string, std::string>& more) const;
  /// With the settings of the authors' public code, which goes with a later version of the paper.
  Arm as_in_later_code(std::size_t queues) const;
  /// For the k-th seed of a trial.
  PpoOptions options(const ClaimSettings& trial, std::size_t k) const;
};

/// One run for each of the first `seeds` seeds of the trial. Each is kept in the trial's store, where other claims find
/// it.
LearningRuns run_arm(const Trial& trial, const Arm& arm, int seeds);

/// What a learner is measured against.
struct Yardstick {
  std::string name;  // of a stable policy, the optimal one where that can be found
  double cost = 0;
  std::optional<double> maxweight;

  /// A critical queue grows too slowly for a trend to show, so a settled run must also be low.
  double ceiling() const { return 10 * std::max(1.0, cost); }
  bool settles(const LearningRun& run) const { return run.last_fifth() <= ceiling() && !(run.growth.lower > 0.0); }
  bool diverges(const LearningRun& run) const { return run.last_fifth() > ceiling() && run.growth.lower > 0.0; }
  /// Its levels, to draw beside learning curves.
  void add_levels(Plot& plot, std::int64_t steps) const;
};
/// Throws AssumptionFails unless the model is one that STOP is meant for, and can be stabilised.
Yardstick find_yardstick(const Trial& trial);

}  // namespace foster
