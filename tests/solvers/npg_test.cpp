// Natural policy gradient's critics, against the exact Q and the exact costs.
#include "solvers/learn/npg.hpp"

#include <nlohmann/json.hpp>

#include "lib/learned/file.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

NpgOptions with_critic(CriticKind critic, int iterations, std::int64_t samples) {
  return {.iterations = iterations, .initial = {"uniform", 0.1}, .critic = critic, .samples = samples};
}

class Critics : public testing::TestWithParam<CriticKind> {
 protected:
  Model slots = load_model("two-queue", {"link=[0.95,0.5]"});
};

TEST_P(Critics, FollowTheExactCriticInSlotsAndSaveWhatTheyGrade) {
  const NpgResult result = learn_npg(slots, with_critic(GetParam(), 30, 1'500'000));
  const NpgResult exact = learn_npg(slots, {.iterations = 30, .initial = {"uniform", 0.1}});
  ASSERT_TRUE(result.truth);
  EXPECT_TRUE(is_near(result.costs.front(), 20.234705));
  EXPECT_TRUE(is_near(result.costs.back(), exact.costs.back(), 0.03));
  EXPECT_LT(result.truth->mean_errors.back(), 0.4);
  EXPECT_TRUE(is_near(result.truth->optimum, solved(slots).cost.value.value()));

  const PolicyPtr saved = load_policy(slots, {"policy.json", save_policy(slots, *result.policy)});
  const Solution graded = solve(slots, {saved});
  EXPECT_TRUE(is_certified(graded, result.costs.back(), 1e-5));
}

/// The actions' total rates differ, so an estimate that forgot to divide by the holding time would rank them wrongly.
TEST_P(Critics, WorkInContinuousTimeAndKeepToTheAllowedActions) {
  const Model model = continuous(R"toml(cost = "x[1] + 3 * x[2]"
    allow = "serve != 3 or x[1] > 2"
    state.x = { size = 2, min = 0 }
    decision.serve = { min = 1, max = 3 }
    event = [{ rate = 1, do = "x[1] += 1" }, { rate = 0.3, do = "x[2] += 1" },
             { when = "serve == 1 and x[1] > 0", rate = 5, do = "x[1] -= 1" },
             { when = "serve == 2 and x[2] > 0", rate = 0.8, do = "x[2] -= 1" }])toml");
  const NpgResult result = learn_npg(model, with_critic(GetParam(), 40, 1'000'000));
  EXPECT_GT(result.costs.front(), 2 * result.truth->best_in_class);
  EXPECT_LT(result.costs.back(), 1.15 * result.truth->best_in_class);
}

TEST_P(Critics, RepeatForOneSeedAndGoWithoutABoxWhereNoneFits) {
  const Model model = load_model("switch", {"n=3"});
  const NpgOptions options = with_critic(GetParam(), 3, 6000);
  const NpgResult result = learn_npg(model, options);
  const NpgResult again = learn_npg(model, options);
  EXPECT_FALSE(result.truth);
  EXPECT_THAT(result.note, testing::HasSubstr("too many for a box"));
  EXPECT_TRUE(result.cost.lower && result.cost.upper);
  EXPECT_EQ(result.policy->to_json(), again.policy->to_json());
}

INSTANTIATE_TEST_SUITE_P(Npg, Critics, testing::Values(CriticKind::td, CriticKind::linear, CriticKind::neural));

/// One state pays 0 or 1, so the logits after k steps differ by k eta, and the cost is the logistic function of that.
TEST(Npg, TakesTheStepOfTheUpdateRule) {
  const Model model = discrete(R"(cost = "a"
    state.x = { min = 0, max = 2, start = 2 }
    decision.a = { min = 0, max = 1 }
    event = [{ do = "x = 2" }])");
  for (const auto& [scale, divisor] : {std::pair(StepScale::quadratic, 5), {StepScale::linear, 3}}) {
    const NpgResult result = learn_npg(model, {.iterations = 8, .scale = scale});
    for (int k = 0; k < 8; ++k)
      EXPECT_NEAR(result.costs[k], 1 / (1 + std::exp(k * std::sqrt(std::log(2)) / divisor)), 1e-6);
  }
}

TEST(Npg, ADamagedSoftmaxPolicyIsRefused) {
  const Model model = load_model("two-queue");
  nlohmann::json file = nlohmann::json::parse(save_policy(model, *choose_policy(model, {"uniform"})));
  file["policy"] = {
      {"kind", "softmax"}, {"first", file["policy"]}, {"scale", {{"power", 2}, {"factor", 1}}}, {"weights", {1, 2}}};
  EXPECT_THAT(input_error([&] { return load_policy(model, {"p", file.dump()}); }), testing::HasSubstr("do not fit"));
}

}  // namespace
}  // namespace foster
