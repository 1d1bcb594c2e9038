#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/random.hpp"
#include "lib/nn/actor.hpp"
#include "lib/sim/environment.hpp"
#include "solvers/learn/distinct_rows.hpp"
#include "solvers/learn/shaping.hpp"

namespace foster {

/// A stretch of the trajectory under one policy. Each distinct input is stored, and passed through a network, once.
class Rollout {
 public:
  struct Sample {
    int input = 0;  // a row of inputs()
    Shaping::Levels levels;
    int action = 0;
    double probability = 0;  // of the action, when it was taken
    Environment::Step step;
    double advantage = 0;  // in cost, so a good action's is negative
    double target = 0;     // for the critic
    bool is_cut = false;   // the next sample does not follow from it, so it teaches nothing
  };
  /// A count, a mean and a sum of squared deviations.
  using Moments = std::array<double, 3>;

  /// Has room for `capacity` steps.
  Rollout(const Environment::Shape& shape, int capacity, const Shaping& shaping, bool normalise = false);

  /// Replaces the samples with the next `steps` steps under `actor`. The run has taken `start` steps before them.
  void collect(Environment& environment, Actor& actor, std::int64_t start, int steps, Random& random);
  /// Those steps, and any that the environment took by itself between them.
  std::span<const Environment::Step> all_steps() const { return all_steps_; }
  /// If it normalises, gives the actor the moments of the inputs so far.
  void standardise(Actor& actor) const;
  /// Of each input and then of the shaped cost; empty unless it normalises.
  std::vector<Moments>& moments() { return moments_; }
  const std::vector<Moments>& moments() const { return moments_; }

  /// Generalised advantage estimation for average cost. With g the shaped cost, and rate its total over total time,
  ///   advantage[k] = g[k] - rate elapsed[k] + V(s[k + 1]) - V(s[k]) + lambda advantage[k + 1],
  ///   target[k] = V(s[k]) + advantage[k].
  /// Source: Zhang and Ross, On-Policy Deep Reinforcement Learning for the Average-Reward Criterion, 2021.
  void estimate_advantages(Network& critic, double lambda);

  std::span<const Sample> samples() const { return std::span(samples_).first(size_); }
  const Matrix& inputs() const { return inputs_.rows(); }
  std::span<const std::uint8_t> allowed(int sample) const {
    return std::span(allowed_).subspan(sample * actions_, actions_);
  }

 private:
  /// Starts `sample` at the environment's state, and evaluates the actor there if its input is new.
  void observe(Environment& environment, Actor& actor, Sample& sample);

  Shaping shaping_;
  std::size_t actions_;
  std::int64_t start_ = 0;  // the number of steps before the first sample
  int size_ = 0;
  std::vector<Sample> samples_;  // one more than size_: the last holds only the state reached
  std::vector<std::uint8_t> allowed_;
  DistinctRows inputs_;
  Matrix logits_;  // for each row of inputs_
  Matrix input_;
  std::vector<double> probabilities_;
  std::vector<double> shaped_costs_;
  std::vector<Environment::Step> all_steps_;
  std::vector<Moments> moments_;
};

}  // namespace foster
