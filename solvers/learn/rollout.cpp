#include "solvers/learn/rollout.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/budget.hpp"
#include "lib/base/error.hpp"

namespace foster {

namespace {

constexpr double most_deviations = 10;

void add(Rollout::Moments& moments, double value) {
  auto& [count, mean, squares] = moments;
  const double change = value - mean;
  mean += change / ++count;
  squares += change * (value - mean);
}

double deviation(const Rollout::Moments& moments) { return std::sqrt(moments[2] / moments[0] + 1e-8); }

}  // namespace

Rollout::Rollout(const Environment::Shape& shape, int capacity, const Shaping& shaping, bool normalise)
    : shaping_(shaping),
      actions_(shape.actions),
      samples_(capacity + 1),
      allowed_(capacity * actions_),
      inputs_(capacity + 1, shape.inputs),
      logits_(capacity + 1, shape.actions),
      input_(1, shape.inputs),
      probabilities_(actions_),
      shaped_costs_(capacity),
      moments_(normalise ? shape.inputs + 1 : 0) {}

void Rollout::standardise(Actor& actor) const {
  if (moments_.empty()) return;
  std::vector<Actor::Standard> standards;
  for (const Moments& input : std::span(moments_).first(moments_.size() - 1))
    standards.push_back({input[1], deviation(input)});
  actor.standardise(std::move(standards));
}

void Rollout::observe(Environment& environment, Actor& actor, Sample& sample) {
  actor.encode(environment.observation(), input_[0]);
  const int known = inputs().rows();
  sample = {.input = inputs_.insert(input_[0]), .levels = shaping_.levels(environment)};
  if (sample.input == known) std::ranges::copy(actor.network().forward(input_)[0], logits_[known].begin());
}

void Rollout::collect(Environment& environment, Actor& actor, std::int64_t start, int steps, Random& random) {
  start_ = start;
  all_steps_.clear();
  size_ = steps;
  inputs_.clear();
  for (int k = 0; k < steps; ++k) {
    pulse(1 + int(actions_) / 16);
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
    shaping_.look_ahead(environment, sample.action, sample.levels);
    for (int i = 0; i + 1 < std::ssize(moments_); ++i)
      add(moments_[i], actor.transformed_input(i, environment.observation()[i]));
    all_steps_.push_back(sample.step = environment.step(sample.action));
    const std::vector<Environment::Step>* interlude = environment.interlude();
    sample.is_cut = interlude != nullptr;
    if (sample.is_cut) all_steps_.insert(all_steps_.end(), interlude->begin(), interlude->end());
  }
  observe(environment, actor, samples_[steps]);
}

void Rollout::estimate_advantages(Network& critic, double lambda) {
  double time = 0;
  for (const Sample& sample : samples()) time += sample.step.elapsed;
  double total = 0;
  double counted_time = 0;
  for (int k = 0; k < size_; ++k) {
    const Sample& sample = samples_[k];
    shaped_costs_[k] = shaping_.cost(start_ + k, sample.levels, sample.step, samples_[k + 1].levels, time / size_);
    if (sample.is_cut) continue;
    if (!moments_.empty()) {
      add(moments_.back(), shaped_costs_[k]);
      shaped_costs_[k] = std::clamp(shaped_costs_[k] / deviation(moments_.back()), -most_deviations, most_deviations);
    }
    total += shaped_costs_[k];
    counted_time += sample.step.elapsed;
  }
  const double rate = total / counted_time;

  const Matrix& values = critic.forward(inputs());
  for (int k = size_ - 1; k >= 0; --k) {
    Sample& sample = samples_[k];
    const Sample& next = samples_[k + 1];
    sample.target = shaped_costs_[k] - rate * sample.step.elapsed + values[next.input][0] + lambda * next.advantage;
    if (sample.is_cut) sample.target = values[sample.input][0];
    sample.advantage = sample.target - values[sample.input][0];
  }
}

}  // namespace foster
