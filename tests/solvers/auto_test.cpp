#include <nlohmann/json.hpp>

#include "lib/learned/file.hpp"
#include "lib/learned/lookahead_policy.hpp"
#include "lib/sim/model_environment.hpp"
#include "solvers/learn/auto/learner.hpp"
#include "solvers/learn/auto/step_laws.hpp"
#include "tests/solvers/toy_environments.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

AutoResult learned_automatically(const Model& model, std::int64_t steps, const Budget& budget = {}) {
  ModelEnvironment environment(model, 1);
  return learn_auto(environment, {steps}, budget);
}

TEST(Basis, GivesTheDriftThatSummingOverTheMovesDoes) {
  const Basis basis{{{{0}}, {{3}}, {{0}, 3}, {{0, 3}, 2}}};
  Random random(1);
  std::vector<double> weights(basis.products());
  for (double& weight : weights) weight = random.uniform() - 0.5;
  const auto value = [&](const Point& state) {
    Basis::Values at;
    basis.evaluate(state, at);
    std::vector<double> products(basis.products());
    basis.multiply(at, products);
    return std::inner_product(products.begin(), products.end(), weights.begin(), 0.0);
  };
  std::vector<double> moments(basis.products());
  basis.add_move(Point{1, 0, 0, 0}, 0.7, moments);
  basis.add_move(Point{-2, 0, 0, 1}, 0.2, moments);
  const double drift = 0.7 * (value({5, -3}) - value({4, -3})) + 0.2 * (value({2, -4}) - value({4, -3}));

  Basis::Values at;
  basis.evaluate(Point{4, -3}, at);
  std::vector<double> terms(basis.products());
  basis.prices(at, weights, terms);
  EXPECT_NEAR(std::inner_product(terms.begin(), terms.end(), moments.begin(), 0.0), drift, 1e-12);
  basis.drifts(at, moments, terms);
  EXPECT_NEAR(std::inner_product(terms.begin(), terms.end(), weights.begin(), 0.0), drift, 1e-12);
}

TEST(StepLaws, FindTheContextsTheRatesAndWhatAnActionCosts) {
  const Model model = continuous(R"(cost = "x + 5 * fast"
    state.x = { min = 0 }
    decision.fast = { min = 0, max = 1 }
    event = [{ rate = 1, do = "x += 1" }, { when = "x > 0", rate = "1 + 2 * fast", do = "x -= 1" }])");
  ModelEnvironment environment(model, 1);
  Experience experience(environment.shape());
  Random random(2);
  for (int step = 0; step < 100'000; ++step) {
    const int from = experience.meet(environment);
    const int action = int(random.uniform() < 0.5);
    const Environment::Step paid = environment.step(action);
    experience.record(from, action, paid, experience.meet(environment));
  }
  experience.forget_half();
  StepLaws laws;
  for (int round = 0; round < 3; ++round) laws = find_step_laws(experience, laws);
  pool_flows(experience.moves(), laws.laws);
  const auto rate = [&](Int x, int action, Int change) {
    double sum = 0;
    for (const auto& [move, each] : laws.laws[laws.contexts.of(Point{x}, action)].moves)
      sum += experience.moves()[move][0] == change ? each : 0;
    return sum;
  };
  EXPECT_EQ(laws.laws.size(), 4);
  EXPECT_EQ(rate(0, 1, -1), 0);
  EXPECT_NEAR(rate(1000, 1, -1), 3, 0.1);
  EXPECT_NEAR(rate(2, 0, 1), 1, 0.03);
  EXPECT_DOUBLE_EQ(rate(2, 0, 1), rate(0, 1, 1));  // one pool of arrivals
  EXPECT_NEAR(laws.cost(Point{2}, 1) - laws.cost(Point{2}, 0), 5, 1e-6);
}

TEST(Auto, EndsNearTheOptimumAndItsSavedPolicyCostsTheSame) {
  for (const Model& model :
       {load_model("two-queue", {"link=[0.95,0.5]"}), load_model("polling"), server_with_a_setup(),
        load_model("maintenance"), load_model("spare"), load_model("cloud-dag", {"arrival=0.7"})}) {
    const auto policy = std::make_shared<LookaheadPolicy>(model, learned_automatically(model, 200'000).rule);
    const Solution graded = solve(model, {policy}, {1e-3});
    EXPECT_TRUE(has_cost(graded, solved(model).cost.value.value(), 0.015)) << model.name;
    EXPECT_EQ(solve(model, {load_policy(model, {"saved", save_policy(model, *policy)})}, {1e-3}).cost.value,
              graded.cost.value);
  }
}

TEST(Auto, StabilisesAnEnvironmentThatIsNoModelAndKeepsToItsMask) {
  toy::Queues queues(1, true);
  const AutoResult result = learn_auto(queues, {50'000});
  EXPECT_EQ(queues.steps, 50'000);
  EXPECT_EQ(queues.violations, 0);
  EXPECT_LT(result.cost.profile(10).back(), 3);

  queues.lengths[0] = 0.5;
  EXPECT_THAT(input_error([&] { return learn_auto(queues, {10}); }), testing::HasSubstr("whole numbers"));
}

TEST(Auto, GivesAUsableRuleHoweverFewStepsItGets) {
  const Model model = load_model("two-queue");
  for (const AutoResult& result :
       {learned_automatically(model, 1), learned_automatically(model, 1'000'000, {.max_seconds = 0})}) {
    EXPECT_LE(result.steps, 1024);
    LookaheadPolicy policy(model, result.rule);
    EXPECT_EQ(simulate(model, *load_policy(model, {"saved", save_policy(model, policy)}), {100}).steps, 100);
  }
}

TEST(Auto, KeepsWhatItLearnedWhenTheLastEpochIsShortOrCutOff) {
  const Model model = load_model("make-to-stock");
  EXPECT_GT(learned_automatically(model, 43'800).rule.radius, 0);
  Budget budget;
  budget.on_progress = [&](std::string_view line) {
    budget.max_seconds = line.starts_with("step 43789 ") ? 0 : budget.max_seconds;
  };
  const AutoResult cut = learned_automatically(model, 1'000'000, budget);
  EXPECT_THAT(cut.note, testing::HasSubstr("time limit"));
  EXPECT_EQ(cut.rule.weights, learned_automatically(model, 43'789).rule.weights);
}

TEST(Auto, ADamagedRuleIsRefused) {
  const Model model = load_model("two-queue");
  const nlohmann::json sound = LookaheadPolicy(model, learned_automatically(model, 5000).rule).to_json();
  for (const auto& [place, value] :
       std::initializer_list<std::pair<const char*, nlohmann::json>>{{"/rule/nodes/0", {0, 0, 0}},
                                                                     {"/rule/nodes/0", {9, 0, 2}},
                                                                     {"/rule/nodes/0", {-1, 0, 999}},
                                                                     {"/rule/weights", {1}},
                                                                     {"/rule/moments/0", {1}},
                                                                     {"/rule/features/0/parts", {4}}}) {
    nlohmann::json damaged = sound;
    damaged[nlohmann::json::json_pointer(place)] = value;
    EXPECT_THROW(LookaheadPolicy(model, damaged), InputError) << place;
  }
}

}  // namespace
}  // namespace foster
