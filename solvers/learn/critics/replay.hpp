#pragma once

#include "solvers/learn/critics/trajectory.hpp"

namespace foster {

/// Every step of a trajectory so far, counted by situation and action, and a table of V that TD(0) learns from them.
/// What an action does is the same under every policy, so old steps serve a new policy once they are weighted by it.
class Replay {
 public:
  explicit Replay(const Task& task);

  /// Follows a policy for a stretch, and replays all steps under it. Gives the stretch's mean cost.
  double learn(const PolicyPtr& inner);

  const PointNumbers& situations() const { return situations_; }
  double count(int situation, int action) const { return trials_[std::size_t(situation) * actions_ + action].count; }
  /// Q less its mean over the steps taken in the situation; 0 for an action never taken there.
  void advantages(int situation, std::span<double> out) const;

 private:
  void take_in(const Stretch& stretch);
  void replay(Policy& policy);

  const Task& task_;
  std::size_t actions_;
  Trajectory trajectory_;
  PointNumbers states_, situations_;
  std::vector<int> state_of_;         // each situation
  std::vector<ActionRecord> trials_;  // for each situation and then each action
  Vector values_;                     // of each state
  double gain_ = 0;
};

}  // namespace foster
