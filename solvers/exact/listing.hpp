#pragma once

#include <functional>

#include "solvers/exact/stencil.hpp"

namespace foster {

/// A truncated model as a plain finite MDP in steps, with the same average cost under every policy.
///
/// Continuous time is uniformised, and a step pays the cost rate. With observations, each state of the model is
/// followed by one for each joint observation, where the decision is taken. The first stays put half the time, which
/// keeps the chain aperiodic, so a slot takes three steps on average and the decision pays three times its cost.
class Listing {
 public:
  struct Choice {
    std::int64_t state = 0;
    int action = 0;  // or `observe`
    double cost = 0;
    std::vector<std::pair<std::int64_t, double>> successors;  // in order, each with its probability
  };
  static constexpr int observe = -1;

  /// The stencil must outlive this.
  explicit Listing(const Stencil& stencil);

  std::int64_t states() const { return stencil_.size() * block_; }
  std::int64_t start() const { return stencil_.start() * block_; }
  bool has_observations() const { return block_ > 1; }
  /// Steps for each unit of time, in continuous time.
  double uniform_rate() const { return rate_; }
  /// The values of a state's variables, and of the observations if it has seen them.
  Point point(std::int64_t state) const;
  /// In the order of the states, and then of the actions.
  void for_each_choice(const std::function<void(const Choice&)>& visit) const;

 private:
  /// The cost, and the rate to each other state, with repeats.
  void read_row(const Run& run, StateIndex k, int row, Choice& choice) const;
  void normalise(std::int64_t home, Choice& choice) const;

  const Stencil& stencil_;
  std::int64_t block_;  // the states listed for each of the model's
  double rate_ = 1;
};

}  // namespace foster
