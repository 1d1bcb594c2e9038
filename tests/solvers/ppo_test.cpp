#include "solvers/learn/ppo.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/error.hpp"
#include "solvers/learn/ppo_loss.hpp"
#include "solvers/learn/rollout.hpp"
#include "tests/solvers/toy_environments.hpp"

namespace foster {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

PpoOptions short_stop(std::int64_t steps, std::uint64_t seed = 1) {
  PpoOptions options = PpoOptions::stop();
  options.steps = steps;
  options.seed = seed;
  options.hidden = {16, 16};
  return options;
}

TEST(Shaping, FollowsThePapersFormulas) {
  toy::Queues queues(1);
  const auto shaped = [&](const Shaping& shaping, std::int64_t t = 0) {
    queues.lengths = {3, 1};
    const Shaping::Levels from = shaping.levels(queues);
    queues.lengths = {4, 2};
    return shaping.cost(t, from, {.cost = 4}, shaping.levels(queues), 1);
  };
  EXPECT_DOUBLE_EQ(shaped({}), 6);
  EXPECT_DOUBLE_EQ(shaped({.potential = Potential::cost, .form = CostForm::reciprocal}), 2 - 1.0 / 7);
  EXPECT_DOUBLE_EQ(shaped({.potential = Potential::power, .scale = 0.5}), (20 - 10 + 6) / 2.0);
  EXPECT_DOUBLE_EQ(shaped({.potential = Potential::power, .power = 3, .cost_weight = 0}), 72 - 28);
  const Shaping stop = PpoOptions::stop().shaping;
  EXPECT_DOUBLE_EQ(shaped(stop, 999'999), 10 + 6 * std::tanh(1e-8));
  EXPECT_DOUBLE_EQ(shaped(stop, 1'500'000), 10 + 6 * std::tanh(0.5));
}

TEST(Shaping, ReciprocalIsOfTheCostRate) {
  const Shaping shaping{.form = CostForm::reciprocal};
  EXPECT_DOUBLE_EQ(shaping.cost(0, {}, {.cost = 6, .elapsed = 2}, {}, 1), 2 * -0.25);
  EXPECT_THROW(shaping.cost(0, {}, {.cost = -1}, {}, 1), InputError);
}

TEST(Rollout, AdvantagesAreDiscountedSumsOfTemporalDifferences) {
  toy::Queues queues(1);
  Random random(1);
  Actor actor(Network({2, 3}), Transform::identity, 2);
  Network critic({2, 1, {}});
  critic.weight(0, 0, 0) = critic.weight(0, 0, 1) = 3;  // V = 3 c
  Rollout rollout(queues.shape(), 50, {});
  rollout.collect(queues, actor, 0, 50, random);
  rollout.estimate_advantages(critic, 0.5);

  std::vector<double> c;
  for (const Rollout::Sample& sample : rollout.samples()) c.push_back(sample.step.cost);
  c.push_back(queues.state_cost());
  const double mean = std::accumulate(c.begin() + 1, c.end(), 0.0) / 50;
  for (int k = 0; k < 50; ++k) {
    double expected = 0;
    for (int j = k; j < 50; ++j) expected += std::pow(0.5, j - k) * (c[j + 1] - mean + 3 * (c[j + 1] - c[j]));
    EXPECT_NEAR(rollout.samples()[k].advantage, expected, 1e-9);
    EXPECT_NEAR(rollout.samples()[k].target, expected + 3 * c[k], 1e-9);
  }
}

TEST(PpoLoss, GradientMatchesFiniteDifferences) {
  toy::Queues queues(1, true);
  Random random(1);
  Actor old_actor(Network::orthogonal({2, 3, {5}}, 0.5, random), Transform::symlog, 2);
  Network actor = Network::orthogonal({2, 3, {5}}, 0.5, random);  // unrelated, so that some ratios are clipped
  Network critic = Network::orthogonal({2, 1, {5}}, 1, random);
  Rollout rollout(queues.shape(), 64, {});
  rollout.collect(queues, old_actor, 0, 64, random);
  rollout.estimate_advantages(critic, 0);
  ASSERT_LT(rollout.inputs().rows(), 48) << "some samples should share an input";
  std::vector<int> batch(48);
  std::iota(batch.begin(), batch.end(), 10);
  const auto differentiate = [&](const PpoOptions& options) {
    return PpoLoss(queues.shape(), options).differentiate(rollout, batch, actor, critic);
  };
  ASSERT_GT(differentiate({}), differentiate({.clip = 100})) << "the clip should bind";

  for (const PpoOptions& options : {PpoOptions{}, PpoOptions{.centre_advantages = false, .value_weight = 0.25}}) {
    for (Network* network : {&actor, &critic}) {
      for (std::size_t i = 0; i < network->parameters().size(); ++i) {
        const float step = 1e-3F;
        float& parameter = network->parameters()[i];
        const float saved = std::exchange(parameter, parameter + step);
        const double above = differentiate(options);
        parameter = saved - step;
        const double below = differentiate(options);
        parameter = saved;
        differentiate(options);
        EXPECT_NEAR(network->gradient()[i], (above - below) / (2 * step), 1e-3);
      }
    }
  }
}

TEST(Ppo, StopStabilisesQueuesThatDivergeUnderTheUniformPolicy) {
  constexpr int steps = 30'000;
  toy::Queues uncontrolled(1);
  Random random(2);
  for (int t = 0; t < steps; ++t) uncontrolled.step(int(random() % 3));
  EXPECT_GT(uncontrolled.state_cost(), 0.05 * steps);  // the drift is 0.6 - 1.6 / 3

  for (const int seed : {1, 2, 3}) {
    toy::Queues queues(seed);
    EXPECT_LT(learn_ppo(queues, short_stop(steps, seed)).cost.profile(5).back(), 10) << "seed " << seed;
  }
}

TEST(Ppo, MinimisesCostPerUnitOfTimeRatherThanPerStep) {
  toy::Jobs jobs({{.cost = 1, .elapsed = 0.25}, {.cost = 2, .elapsed = 2}});
  PpoResult result = learn_ppo(jobs, {.steps = 10'000});
  std::array<double, 2> probabilities{};
  result.actor.probabilities(jobs.observation(), jobs.allowed(), probabilities);
  EXPECT_GT(probabilities[1], 0.95);
  EXPECT_NEAR(result.cost.profile().back(), 1, 0.02);
}

TEST(Ppo, TakesExactlyTheStepsAskedAndNoMaskedAction) {
  for (const int steps : {1, 512, 5000}) {
    toy::Queues queues(1, true);
    const PpoResult result = learn_ppo(queues, short_stop(steps));
    EXPECT_EQ(queues.steps, steps);
    EXPECT_EQ(queues.violations, 0);
    EXPECT_EQ(result.steps, steps);
    EXPECT_FALSE(result.out_of_budget);
  }
}

TEST(Ppo, SeedDecidesTheResult) {
  const auto parameters = [](std::uint64_t seed) {
    toy::Queues queues(1);
    PpoResult result = learn_ppo(queues, short_stop(2048, seed));
    const std::span<const float> learned = result.actor.network().parameters();
    return std::vector(learned.begin(), learned.end());
  };
  EXPECT_EQ(parameters(1), parameters(1));
  EXPECT_NE(parameters(1), parameters(2));
}

TEST(Ppo, KeepsEvenlySpacedCheckpoints) {
  toy::Queues queues(1);
  PpoOptions options = short_stop(4096);
  options.checkpoints = 2;
  PpoResult result = learn_ppo(queues, options);
  ASSERT_EQ(result.checkpoints.size(), 2);
  EXPECT_EQ(result.checkpoints[0].steps, 2048);
  const std::span<const float> last = result.actor.network().parameters();
  EXPECT_FALSE(std::ranges::equal(result.checkpoints[0].actor.network().parameters(), last));
  EXPECT_TRUE(std::ranges::equal(result.checkpoints[1].actor.network().parameters(), last));
}

TEST(Ppo, ReportsProgressAndStopsWhenTimeRunsOut) {
  toy::Queues queues(1);
  Budget budget;
  budget.on_progress = [&](std::string_view line) {
    EXPECT_THAT(std::string(line), HasSubstr("step 1024 of 20480"));
    budget.max_seconds = 0;
  };
  const PpoResult result = learn_ppo(queues, short_stop(20'480), budget);
  EXPECT_TRUE(result.out_of_budget);
  EXPECT_EQ(result.steps, 1024);
}

TEST(Ppo, SkipsUpdatesWhenCostsOverflow) {
  toy::Jobs jobs({{.cost = 1e60}, {.cost = 0}});
  PpoResult result = learn_ppo(jobs, {.steps = 1024});
  EXPECT_EQ(result.skipped_updates, 2 * 10 * 8);
  EXPECT_TRUE(std::ranges::all_of(result.actor.network().parameters(), [](float p) { return std::isfinite(p); }));
}

TEST(Ppo, InvalidOptionsNameTheField) {
  const auto expect_error = [](const PpoOptions& options, const char* message) {
    toy::Queues queues(1);
    EXPECT_THAT([&] { return learn_ppo(queues, options).steps; }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  expect_error({.steps = 0}, "steps is 0");
  expect_error({.hidden = {8, -1}}, "hidden is -1");
  expect_error({.shaping = {.cost_weight = 0}}, "shaping.cost_weight is 0");
  expect_error({.rollout = 32}, "minibatch is 64");
  expect_error({.gae_lambda = 1.5}, "gae_lambda is 1.5");
  expect_error({.clip = std::nan("")}, "clip is nan");
  expect_error({.adam = {.beta2 = 1}}, "adam.beta2 is 1");
}

}  // namespace
}  // namespace foster
