#include <gmock/gmock.h>
#include <malloc.h>

#include <numeric>

#include "lib/base/error.hpp"
#include "lib/traffic/baselines.hpp"

namespace foster {
namespace {

class Traffic : public testing::Test {
  void SetUp() override {
    if (!has_sumo()) GTEST_SKIP() << "SUMO is not installed; `./run sumo` installs it";
  }
};

std::vector<double> tenths(double demand, Baseline baseline, int steps, std::uint64_t seed = 1) {
  Junction junction(demand, seed);
  return run_baseline(junction, baseline, steps).cost.profile(10);
}

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

TEST_F(Traffic, ShowsTheGreenPhaseAndTheYellow) {
  Junction junction(named_demand("light"), 1);
  EXPECT_EQ(junction.shape().inputs, 21);
  EXPECT_EQ(junction.shape().actions, 4);
  const auto lights = [&] {
    return std::vector(junction.observation().begin() + Junction::green_inputs, junction.observation().end());
  };
  EXPECT_EQ(junction.step(2).cost, 0);
  EXPECT_THAT(lights(), testing::ElementsAre(0, 0, 1, 0, 1));
  junction.step(2);
  EXPECT_THAT(lights(), testing::ElementsAre(0, 0, 1, 0, 0));
  EXPECT_THROW(junction.step(4), InputError);
}

TEST_F(Traffic, ARedLightKeepsEveryArrivalAndItsWait) {
  // One vehicle a second, of which 59% meet red: after t seconds 0.59 t of them have waited t / 2 on average.
  Junction junction(3600, 1);
  constexpr int steps = 600;
  constexpr double t = steps * Junction::step_seconds;
  for (int i = 0; i < steps; ++i) junction.step(0);
  EXPECT_LT(sum(junction.observation().first(2)), 5);
  EXPECT_NEAR(sum(junction.observation().subspan(2, 6)), 0.59 * t, 4 * std::sqrt(0.59 * t));
  EXPECT_NEAR(junction.state_cost(), 0.59 * t * t / 2, 4 * std::sqrt(0.59 * t * t * t / 3));
}

TEST_F(Traffic, AClearedBacklogLeavesNoCost) {
  Junction junction(named_demand("light"), 1);
  for (int i = 0; i < 200; ++i) junction.step(1);
  EXPECT_GT(junction.observation()[0], 30);  // more than the lane holds
  static_cast<void>(run_baseline(junction, Baseline::longest_queue, 500));
  int empty = 0;
  for (int i = 0; i < 400; ++i) {
    static_cast<void>(run_baseline(junction, Baseline::longest_queue, 1));
    if (sum(junction.observation().first(Roads::lanes)) > 0) continue;
    ++empty;
    EXPECT_EQ(junction.state_cost(), 0);
  }
  EXPECT_GT(empty, 0);
}

TEST_F(Traffic, ASeedRepeatsItsRunInSilence) {
  testing::internal::CaptureStdout();
  const std::vector<double> first = tenths(named_demand("medium"), Baseline::longest_queue, 200);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_NE(tenths(named_demand("medium"), Baseline::longest_queue, 200, 2), first);
  EXPECT_EQ(tenths(named_demand("medium"), Baseline::longest_queue, 200), first);
}

TEST_F(Traffic, LongestQueueBeatsFixedTimeAtLightDemand) {
  EXPECT_LT(2 * sum(tenths(named_demand("light"), Baseline::longest_queue, 500)),
            sum(tenths(named_demand("light"), Baseline::fixed_time, 500)));
}

TEST_F(Traffic, LongestQueueHoldsTheHeavyDemandAndNotTwiceAsMuch) {
  EXPECT_THAT(tenths(named_demand("heavy"), Baseline::longest_queue, 1000), testing::Each(testing::Lt(5000)));
  const std::vector<double> overloaded = tenths(2 * named_demand("heavy"), Baseline::longest_queue, 500);
  EXPECT_TRUE(std::ranges::is_sorted(overloaded));
  EXPECT_GT(overloaded.back(), 10'000);
}

TEST_F(Traffic, MemoryStaysFlatUnderOverload) {
  Junction junction(50'000, 1);
  const auto bytes_after = [&](int steps) {
    static_cast<void>(run_baseline(junction, Baseline::fixed_time, steps));
    return double(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const double before = bytes_after(260);
  EXPECT_LT(bytes_after(520) - before, 100'000);  // while 36,000 vehicles arrive
}

TEST_F(Traffic, ASecondJunctionIsRefusedAndTheFirstGoesOn) {
  Junction junction(named_demand("heavy"), 1);
  EXPECT_THROW(Junction(1000, 2), InputError);
  EXPECT_EQ(run_baseline(junction, Baseline::fixed_time, 20).steps, 20);
  EXPECT_GT(junction.state_cost(), 0);
}

TEST(TrafficDemand, MustBeKnownAndInRange) {
  EXPECT_THROW(named_demand("hevy"), InputError);
  EXPECT_THROW(Junction(0, 1), InputError);
}

}  // namespace
}  // namespace foster
