#pragma once

#include <span>
#include <vector>

#include "lib/nn/network.hpp"
#include "solvers/learn/ppo_options.hpp"
#include "solvers/learn/rollout.hpp"

namespace foster {

/// PPO's loss on a minibatch: the mean of
///   max(r A, clamp(r, 1 - clip, 1 + clip) A) + value_weight (V(s) - target)^2,
/// where r is the action's probability now over its probability when taken, and A is its advantage in cost, less the
/// minibatch's mean if centred, over the minibatch's standard deviation.
/// Source: Schulman and others, Proximal Policy Optimization Algorithms, 2017.
class PpoLoss {
 public:
  PpoLoss(const Environment::Shape& shape, const PpoOptions& options);

  /// The loss on the samples numbered in `batch`, at least two. Leaves its gradient in the two networks.
  double differentiate(const Rollout& rollout, std::span<const int> batch, Network& actor, Network& critic);

 private:
  /// Gives each distinct input of the batch one row, with zero slopes. Samples that share a row add their slopes.
  void gather(const Rollout& rollout, std::span<const int> batch);

  double clip_;
  double value_weight_;
  bool centre_;
  std::vector<int> row_of_input_;
  Matrix inputs_;
  Matrix logit_slopes_;
  Matrix value_slopes_;
  std::vector<double> probabilities_;
};

}  // namespace foster
