#pragma once

#include "lib/base/point_numbers.hpp"
#include "lib/sim/model_environment.hpp"
#include "solvers/learn/critics/critic.hpp"

namespace foster {

/// The steps taken with one action in one situation.
struct ActionRecord {
  struct Result {
    int target = 0;  // the number of a situation or of a state, as the owner counts
    double rate = 0;
  };
  double count = 0, cost = 0;
  std::vector<Result> results;

  void add_result(int target, double rate);
};

/// The steps taken under one policy, with equal ones counted together.
///
/// In continuous time an action is held until the next jump, and everything is divided by the mean time to that jump.
/// So in either kind of time, the sum over a trial's results of  rate (V there - V here),  plus its cost, is `count`
/// times an unbiased estimate of  c + drift of V  under its action.
struct Stretch {
  PointNumbers situations;
  std::vector<ActionRecord> trials;  // for each situation and then each action
  Vector probabilities;              // likewise, under the policy
  double mean_cost = 0;
};

/// One trajectory, never reset, under one thresholded policy after another.
class Trajectory {
 public:
  explicit Trajectory(const Task& task) : task_(task), environment_(task.model, task.seed), random_(task.seed, 1) {}

  /// Takes the task's number of steps. Throws OutOfBudget if the states met fill the memory.
  Stretch follow(const PolicyPtr& inner);

 private:
  const Task& task_;
  ModelEnvironment environment_;
  Random random_;
};

}  // namespace foster
