#pragma once

#include "lib/base/random.hpp"
#include "solvers/exact/truncation.hpp"
#include "solvers/learn/critics/critic.hpp"

namespace foster {

/// Poisson's equation on one box, for one policy after another.
class PoissonSeries {
 public:
  /// The truncation, whose problem is the class, must outlive this.
  explicit PoissonSeries(Truncation& best) : best_(best) {}

  /// Solves for the policy that uses each row this often. Throws OutOfBudget if that fails.
  void solve(RowTable weights);
  /// The weights of an inner policy within the class.
  RowTable weights_of(Policy& inner) const;

  FiniteSolution solution;
  RowTable values;  // c + Q h, which differs from Q by a function of the state

 private:
  Truncation& best_;
  Vector earlier_;  // the h before the last
};

/// Q from Poisson's equation on the box, with any planted error. Its policy is a table.
class ExactCritic : public Critic {
 public:
  /// The arguments must outlive this.
  ExactCritic(const Truncation& best, PoissonSeries& series, const Task& task, const PlantedError& error);

  double evaluate() override;

  void descend(double step) override;
  PolicyPtr inner() override;

 private:
  /// The probabilities of the actions at the k-th state of a run, for each joint observation in turn.
  void probabilities(const Run& run, StateIndex k, Vector& out);
  double planted(const Run& run, int row, StateIndex k);

  const Truncation& best_;
  const Stencil& stencil_;
  PoissonSeries& series_;
  PolicyPtr first_;
  PlantedError error_;
  Random random_;
  Vector scales_, squares_;  // M_s and 1 + |x|_2^2
  RowTable logits_;          // actions that share a row share their Q, and so their logit
  RowTable best_values_;     // for an adversarial error
  Vector prior_;             // the probabilities at a logit of 0
  Vector tilts_;
};

}  // namespace foster
