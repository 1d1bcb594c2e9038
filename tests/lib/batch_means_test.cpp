#include "lib/sim/batch_means.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "lib/base/random.hpp"

namespace foster {
namespace {

constexpr int seeds = 400;

BatchMeans run_of(int steps, const std::function<double(int)>& cost_at, double elapsed = 1) {
  BatchMeans run(steps);
  for (int step = 0; step < steps; ++step) run.add(cost_at(step) * elapsed, elapsed);
  return run;
}

/// x' = memory x + drift + noise, from 0. Its mean is drift / (1 - memory); with memory 1 it is a random walk.
BatchMeans autoregression(double memory, double drift, int seed) {
  Random random(seed);
  double x = 0;
  return run_of(5000, [&](int) { return x = memory * x + drift + random.uniform() - 0.5; });
}

bool covers(const Estimate& estimate, double truth) {
  return estimate.lower && *estimate.lower <= truth && truth <= *estimate.upper;
}

/// Within three standard errors of 95%, which also fails an interval that is too wide.
void expect_nominal_coverage(int covered) {
  EXPECT_NEAR(double(covered) / seeds, 0.95, 3 * std::sqrt(0.95 * 0.05 / seeds));
}

TEST(BatchMeans, CoversTheMeanOfACorrelatedSeries) {
  int covered = 0;
  for (int seed = 0; seed < seeds; ++seed) covered += covers(autoregression(0.9, 0.5, seed).cost(), 5) ? 1 : 0;
  expect_nominal_coverage(covered);
}

TEST(BatchMeans, CoversTheDriftOfARandomWalk) {
  int covered = 0;
  for (int seed = 0; seed < seeds; ++seed) covered += covers(autoregression(1, 0.1, seed).growth(), 0.1) ? 1 : 0;
  expect_nominal_coverage(covered);
}

TEST(BatchMeans, MeasuresGrowthPerUnitOfTime) {
  EXPECT_NEAR(run_of(
                  1000, [](int step) { return step; }, 0.25)
                  .growth()
                  .value.value(),
              4, 1e-9);
}

TEST(BatchMeans, GivesADivergingRunNoCost) {
  for (const BatchMeans& run :
       {autoregression(1, 0.1, 1), autoregression(1, -0.1, 1), run_of(5000, [](int step) { return std::log1p(step); }),
        run_of(5000, [](int step) { return -std::log1p(step); }),
        run_of(5000, [](int step) { return std::exp2(step); })}) {
    EXPECT_TRUE(run.diverges());
    const Estimate cost = run.cost();
    EXPECT_FALSE(cost.value || cost.lower || cost.upper);
  }
}

TEST(BatchMeans, GivesAConstantRunItsCostAndNoGrowth) {
  for (const int steps : {1000, 1234, 99'999}) {
    const BatchMeans run = run_of(steps, [](int) { return 0.1; });
    ASSERT_FALSE(run.diverges()) << steps;
    EXPECT_NEAR(run.cost().lower.value(), 0.1, 1e-12);
    EXPECT_NEAR(run.cost().upper.value(), 0.1, 1e-12);
    EXPECT_NEAR(run.growth().value.value(), 0, 1e-12);
  }
}

TEST(BatchMeans, HandlesRunsShorterThanItsBatches) {
  for (int steps = 1; steps <= 100; ++steps) {
    SCOPED_TRACE(steps);
    const BatchMeans run = run_of(steps, [](int) { return 3; });
    EXPECT_EQ(run.cost().value, 3);
    EXPECT_EQ(run.cost().lower.has_value(), steps >= 49);
    EXPECT_EQ(run.growth().value, steps > 1 ? std::optional(0.0) : std::nullopt);
    EXPECT_EQ(run.profile(), std::vector<double>(std::min(steps, 10), 3));
  }
}

}  // namespace
}  // namespace foster
