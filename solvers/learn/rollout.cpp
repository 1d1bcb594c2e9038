#include "solvers/learn/rollout.hpp"

#include <algorithm>

#include "lib/base/error.hpp"

namespace foster {

Rollout::Rollout(const Environment::Shape& shape, int capacity, const Shaping& shaping)
    : shaping_(shaping),
      actions_(shape.actions),
      samples_(capacity + 1),
      allowed_(capacity * actions_),
      inputs_(capacity + 1, shape.inputs),
      logits_(capacity + 1, shape.actions),
      input_(1, shape.inputs),
      probabilities_(actions_),
      shaped_costs_(capacity) {}

void Rollout::observe(Environment& environment, Actor& actor, Sample& sample) {
  actor.encode(environment.observation(), input_[0]);
  const int known = inputs().rows();
  sample = {.input = inputs_.insert(input_[0]), .levels = shaping_.levels(environment)};
  if (sample.input == known) std::ranges::copy(actor.network().forward(input_)[0], logits_[known].begin());
}

void Rollout::collect(Environment& environment, Actor& actor, int steps, Random& random) {
  start_ += size_;
  size_ = steps;
  inputs_.clear();
  for (int k = 0; k < steps; ++k) {
    Sample& sample = samples_[k];
    observe(environment, actor, sample);
    const std::span<const std::uint8_t> mask = environment.allowed();
    if (mask.size() != actions_) {
      throw InputError("the environment has {} actions, but its mask has {}", actions_, mask.size());
    }
    std::ranges::copy(mask, &allowed_[k * actions_]);
    masked_softmax(logits_[sample.input], mask, probabilities_);
    sample.action = random.pick<double>(probabilities_);
    sample.probability = probabilities_[sample.action];
    sample.step = environment.step(sample.action);
  }
  observe(environment, actor, samples_[steps]);
}

void Rollout::estimate_advantages(Network& critic, double lambda) {
  double time = 0;
  for (const Sample& sample : samples()) time += sample.step.elapsed;
  double total = 0;
  for (int k = 0; k < size_; ++k) {
    const Sample& sample = samples_[k];
    shaped_costs_[k] = shaping_.cost(start_ + k, sample.levels, sample.step, samples_[k + 1].levels, time / size_);
    total += shaped_costs_[k];
  }
  const double rate = total / time;

  const Matrix& values = critic.forward(inputs());
  for (int k = size_ - 1; k >= 0; --k) {
    Sample& sample = samples_[k];
    const Sample& next = samples_[k + 1];
    sample.target = shaped_costs_[k] - rate * sample.step.elapsed + values[next.input][0] + lambda * next.advantage;
    sample.advantage = sample.target - values[sample.input][0];
  }
}

}  // namespace foster
