#pragma once

#include <memory>

#include "lib/base/budget.hpp"
#include "lib/learned/softmax.hpp"
#include "lib/policy/threshold.hpp"
#include "solvers/exact/control.hpp"

namespace foster {

/// An error added to the exact critic's Q, of at most `size`, or `size` (1 + |x|_2^2) if it is weighted.
struct PlantedError {
  double size = 0;
  bool weighted = false;
  bool adversarial = false;  // always against the best policy's actions; otherwise uniform, and drawn afresh
};

/// Estimates Q for natural policy gradient. The inner policy's logits are a sum of such estimates, so each critic also
/// keeps that policy, in the form that its estimates have.
class Critic {
 public:
  virtual ~Critic() = default;

  /// Estimates Q for the current policy, thresholded, and gives its estimate of that policy's cost.
  virtual double evaluate() = 0;
  /// Lowers each logit by  step Q / M_s.
  virtual void descend(double step) = 0;
  /// The inner policy as it is now. It does not depend on the critic.
  virtual PolicyPtr inner() = 0;
};

/// One that learns from a trajectory, and so can be wrong.
class LearnedCritic : public Critic {
 public:
  /// The last estimate of Q for each action in a situation, up to a term that they share.
  virtual void q(std::span<const Int> situation, std::span<double> out) = 0;
};

/// What a critic that learns from a trajectory is given. Everything must outlive the critic.
struct Task {
  const Model& model;
  PolicyPtr first;
  std::optional<Threshold> threshold;
  StateScale scale;
  std::int64_t steps = 0;  // for each policy
  std::uint64_t seed = 0;
  const Budget& budget;
};

/// A table of Q over the situations met, from TD(0) replayed to its fixed point.
std::unique_ptr<LearnedCritic> make_td_critic(const Task& task);
/// Least-squares TD on polynomial features.
std::unique_ptr<LearnedCritic> make_linear_critic(const Task& task);
/// A network that fits the replayed TD targets over 1 + |x|_2^2.
std::unique_ptr<LearnedCritic> make_neural_critic(const Task& task);

}  // namespace foster
