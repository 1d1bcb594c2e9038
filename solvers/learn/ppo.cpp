#include "solvers/learn/ppo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/nn/adam.hpp"
#include "solvers/learn/ppo_loss.hpp"
#include "solvers/learn/rollout.hpp"

namespace foster {
namespace {

constexpr double actor_gain = 0.01;  // so that the first policy is nearly uniform
constexpr double critic_gain = 1;
constexpr int progress_reports = 20;
constexpr std::uint64_t learner_stream = 0x70706f;  // keeps clear of an environment that has the same seed

/// Whether going from step `from` to step `to` ends one of `parts` equal parts of a run of `steps`.
bool ends_a_part(std::int64_t from, std::int64_t to, std::int64_t steps, int parts) {
  const auto parts_done = [&](std::int64_t t) { return std::floor(double(t) * parts / double(steps)); };
  return parts_done(to) > parts_done(from);
}

}  // namespace

PpoResult learn_ppo(Environment& environment, const PpoOptions& options, const Budget& budget) {
  options.validate();
  const double start = budget.seconds();
  const Environment::Shape& shape = environment.shape();
  Random random(options.seed, learner_stream);

  PpoResult result{.actor = {Network::orthogonal({shape.inputs, shape.actions, options.hidden}, actor_gain, random),
                             options.transform, shape.state_inputs},
                   .cost = BatchMeans(options.steps)};
  Network& actor = result.actor.network();
  Network critic = Network::orthogonal({shape.inputs, 1, options.hidden}, critic_gain, random);
  Adam actor_adam(actor, options.adam);
  Adam critic_adam(critic, options.adam);
  Rollout rollout(shape, options.rollout, options.shaping);
  PpoLoss loss(shape, options);
  std::vector<int> order(options.rollout);
  std::iota(order.begin(), order.end(), 0);

  const auto in_time = [&] {
    result.out_of_budget = budget.expired();
    return !result.out_of_budget;
  };
  const auto learn_from_rollout = [&] {
    rollout.estimate_advantages(critic, options.gae_lambda);
    for (int epoch = 0; epoch < options.epochs && in_time(); ++epoch) {
      std::shuffle(order.begin(), order.end(), random);
      for (int first = 0; first + options.minibatch <= options.rollout; first += options.minibatch) {
        loss.differentiate(rollout, std::span(order).subspan(first, options.minibatch), actor, critic);
        if (const double scale = clipping_scale({&actor, &critic}, options.gradient_norm); scale > 0) {
          actor_adam.step(actor, scale);
          critic_adam.step(critic, scale);
        } else {
          ++result.skipped_updates;
        }
      }
    }
  };

  while (result.steps < options.steps && in_time()) {
    const std::int64_t before = result.steps;
    const int steps = int(std::min<std::int64_t>(options.rollout, options.steps - before));
    rollout.collect(environment, result.actor, steps, random);
    for (const Rollout::Sample& sample : rollout.samples()) result.cost.add(sample.step.cost, sample.step.elapsed);
    result.steps += steps;
    if (steps == options.rollout) learn_from_rollout();

    if (ends_a_part(before, result.steps, options.steps, options.checkpoints)) {
      result.checkpoints.push_back({result.steps, result.actor});
    }
    if (ends_a_part(before, result.steps, options.steps, progress_reports)) {
      budget.progress(fmt::format("step {} of {}: recent cost {:.4g}", result.steps, options.steps,
                                  result.cost.profile(progress_reports).back()));
    }
  }
  result.seconds = budget.seconds() - start;
  return result;
}

}  // namespace foster
