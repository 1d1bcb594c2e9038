#include <fmt/ranges.h>

#include <Eigen/Core>
#include <array>
#include <map>
#include <numbers>

#include "lib/base/random.hpp"
#include "lib/learned/file.hpp"
#include "solvers/exact/tables.hpp"
#include "solvers/learn/grade.hpp"
#include "solvers/solve.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

using testing::HasSubstr;

Model finite_queue(double arrival, double service, int room) {
  return continuous(fmt::format(R"(cost = "x"
    state.x = {{ min = 0, max = {2} }}
    event = [{{ when = "x < {2}", rate = {0}, do = "x += 1" }}, {{ when = "x > 0", rate = {1}, do = "x -= 1" }}])",
                                arrival, service, room));
}

std::vector<double> finite_queue_law(double load, int room) {
  return birth_death_law(room, [load](int) { return load; });
}

TEST(FiniteQueue, LawAndRelaxationTimeMatchTheClosedForms) {
  for (const auto& [arrival, room] : {std::pair{0.5, 1}, {0.9, 10}, {1.0, 60}, {0.1, 199}, {10.0, 199}}) {
    SCOPED_TRACE(fmt::format("arrival {}, room {}", arrival, room));
    const Model model = finite_queue(arrival, 1, room);
    const Solution solution = solved(model, {}, {.tables = true, .relaxation = true});
    const std::vector<double> law = finite_queue_law(arrival, room);
    ASSERT_TRUE(has_cost(solution, mean_of(law)));
    const Table states = state_table(solution, 1e-4);
    ASSERT_EQ(states.rows(), law.size());
    for (std::size_t row = 0; row < states.rows(); ++row) {
      const double expected = law[std::size_t(states.at(row, 0))];
      ASSERT_NEAR(states.at(row, 2), expected, 1e-6 * expected + 1e-14);
    }
    ASSERT_TRUE(solution.relaxation);
    const double gap = arrival + 1 - 2 * std::sqrt(arrival) * std::cos(std::numbers::pi / (room + 1));
    EXPECT_NEAR(solution.relaxation->time * gap, 1, 1e-5);
  }
}

TEST(Tables, LeaveOutTheStatesThatTheWallDistorts) {
  const Model model = load_model("mm1");
  const Table states = state_table(solved(model, {}, {.tables = true}), 1e-4);
  ASSERT_GT(states.rows(), 20);
  for (std::size_t row = 0; row < states.rows(); ++row) {
    const double x = states.at(row, 0);
    ASSERT_TRUE(is_near(states.at(row, 1), 5 * x * (x + 1))) << x;
    ASSERT_NEAR(states.at(row, 2) / (0.1 * std::pow(0.9, x)), 1, 1e-4) << x;
  }
}

void expect_q_averages_to_v(const Model& model, const PolicyChoice& choice) {
  SCOPED_TRACE(model.name + " " + choice.name);
  const Problem problem = choose_problem(model, choice);
  const Solution solution = solve(model, problem, {.tables = true});
  const Table states = state_table(solution, 1e-4);
  const Table actions = action_table(solution, problem, 1e-4);
  const auto state_in = [&](const Table& table, std::size_t row) {
    const auto first = table.cells.begin() + std::ptrdiff_t(row * table.columns.size());
    return std::vector<double>(first, first + model.state_size());
  };
  std::map<std::vector<double>, double> mass;
  std::map<std::vector<double>, double> mean_q;
  for (std::size_t row = 0; row < actions.rows(); ++row) {
    double weight = actions.at(row, model.draw_slot());
    for (int slot = model.state_size(); slot < model.situation_size(); ++slot) {
      weight *= model.variable(slot).probabilities[std::size_t(actions.at(row, slot))].to_double();
    }
    mass[state_in(actions, row)] += weight;
    mean_q[state_in(actions, row)] += weight * actions.at(row, model.draw_slot() + 1);
  }
  ASSERT_GT(states.rows(), 10);
  for (std::size_t row = 0; row < states.rows(); ++row) {
    ASSERT_NEAR(mass[state_in(states, row)], 1, 1e-12);
    ASSERT_TRUE(is_near(mean_q[state_in(states, row)], states.at(row, model.state_size()), 1e-5));
  }
}

TEST(Tables, QAveragesBackToVUnderThePolicy) {
  const Model observed = load_model("two-queue", {"link=[0.95,0.5]"});
  for (const PolicyChoice& choice : {PolicyChoice{"maxweight"}, {"optimal"}, {"optimal", 0.5}, {"uniform", 0.5}}) {
    expect_q_averages_to_v(observed, choice);
  }
  expect_q_averages_to_v(load_model("abandonment"), {"uniform"});
  expect_q_averages_to_v(load_model("abandonment"), {"optimal"});
  expect_q_averages_to_v(load_model("lost-sales", {"room=10"}), {"optimal"});
}

TEST(Tables, QPricesTheActionsThatThePolicyNeverTakes) {
  const Model model = discrete(R"(cost = "10 * x + a"
    state.x = { min = 0, max = 1 }
    decision.a = { min = 0, max = 1 }
    event = [{ do = "x = a" }]
    policy.flip.maximize = "a != x")");
  const Problem problem = choose_problem(model, {"flip"});
  // The cost is 5.5 and V(1) = 4.5. The columns are x, a, probability and q.
  const std::vector<double> expected{0, 0, 0, -5.5, 0, 1, 1, 0, 1, 0, 1, 4.5, 1, 1, 0, 10};
  EXPECT_THAT(action_table(solve(model, problem), problem, 1e-4).cells,
              testing::Pointwise(testing::DoubleNear(1e-6), expected));
}

TEST(Solve, AveragesOverAPeriodicChain) {
  for (const int period : {2, 7, 3000}) {
    const Model model = discrete(fmt::format(
        "cost = 'x'\nstate.x = {{ min = 0, max = {0} }}\nevent = [{{ do = 'x = mod(x + 1, {0})' }}]", period));
    EXPECT_TRUE(has_cost(solved(model), (period - 1) / 2.0));
  }
}

/// Load 1/2, unless the rates say otherwise.
Model queue(const std::string& cost, const std::string& arrival = "0.5", const std::string& service = "1") {
  return continuous(fmt::format(R"(cost = "{}"
    state.x = {{ min = 0 }}
    event = [{{ rate = "{}", do = "x += 1" }}, {{ when = "x > 0", rate = "{}", do = "x -= 1" }}])",
                                cost, arrival, service));
}

TEST(Solve, TakesNegativeCostsAndAnAverageOfZero) {
  EXPECT_TRUE(has_cost(solved(queue("-x^2")), -3));
  EXPECT_TRUE(has_cost(solved(queue("x - 1")), 0));
  EXPECT_TRUE(has_cost(solved(queue("1000 * (x - 1)")), 0));
  EXPECT_TRUE(has_cost(solved(queue("0")), 0));
}

TEST(Solve, GivesNoValueWhenTheCostOutgrowsAStableQueuesTail) {
  EXPECT_FALSE(solved(queue("2^x"), {}, {}, 1).cost.value);
}

TEST(Solve, GivesNoValueWhenATinyCostGrowsWithoutBound) {
  EXPECT_FALSE(solved(queue("1e-6 * x", "2"), {}, {}, 1).cost.value);
}

TEST(Solve, GivesNoValueWhenASmoothRateOverloadsTheQueueFarOut) {
  EXPECT_FALSE(solved(queue("x", "0.5 + x / 1000"), {}, {}, 1).cost.value);
}

TEST(Solve, DoesNotDependOnTheUnitOfTime) {
  EXPECT_TRUE(has_cost(solved(queue("x", "0.9e-7", "1e-7")), 9));
  EXPECT_TRUE(has_cost(solved(queue("x", "0.9e7", "1e7")), 9));
}

TEST(Solve, TakesRatesThatDifferByTenMillion) {
  for (const char* speed : {"speed=[1e7,1]", "speed=[1,1e-7]"}) {
    const Model model = continuous(R"(cost = "x[1] + x[2]"
      parameters.speed = [1, 1]
      state.x = { size = 2, min = 0 }
      event = [{ for = "i in 1..2", rate = "0.8 * speed[i]", do = "x[i] += 1" },
               { for = "i in 1..2", when = "x[i] > 0", rate = "speed[i]", do = "x[i] -= 1" }])",
                                   {speed});
    EXPECT_TRUE(has_cost(solved(model), 8)) << speed;
  }
}

/// Two queues run in mode 0 until the decision takes effect. Mode 1 is for sure; the gamble gives 2 or 3.
Model modes(int room, const Settings& settings) {
  return continuous(fmt::format(R"(cost = "x[1] + x[2] + rent[mode + 1]"
    parameters = {{ load = [0.9, 0.8, 0.5, 0.95], rent = [100, 0, 0, 0], leave = 0.01 }}
    state = {{ x = {{ size = 2, min = 0, max = {0} }}, mode = {{ min = 0, max = 3 }} }}
    decision.gamble = {{ min = 0, max = 1 }}
    event = [{{ for = "i in 1..2", when = "x[i] < {0}", rate = "load[mode + 1]", do = "x[i] += 1" }},
             {{ for = "i in 1..2", when = "x[i] > 0", rate = 1, do = "x[i] -= 1" }},
             {{ when = "mode == 0 and not gamble", rate = "leave", do = "mode = 1" }},
             {{ when = "mode == 0 and gamble", rate = "0.75 * leave", do = "mode = 2" }},
             {{ when = "mode == 0 and gamble", rate = "0.25 * leave", do = "mode = 3" }}])",
                                room),
                    settings);
}

class ClosedClasses : public testing::TestWithParam<int> {};

TEST_P(ClosedClasses, AreWeighedByAbsorptionAndChosenAmong) {
  const int room = GetParam();
  const auto queues = [room](double load) { return 2 * mean_of(finite_queue_law(load, room)); };
  const double sure = queues(0.8);
  const double gamble = 0.75 * queues(0.5) + 0.25 * queues(0.95);
  const Model plain = modes(room, {});
  EXPECT_TRUE(has_cost(solved(plain), std::min(sure, gamble)));
  EXPECT_TRUE(has_cost(solved(plain, {"uniform"}), (sure + gamble) / 2));
  EXPECT_TRUE(has_cost(solved(modes(room, {"rent=[-50,5,0,0]"})), std::min(sure + 5, gamble)));
  EXPECT_TRUE(has_cost(solved(modes(room, {"rent=[0,0,5,0]", "leave=10"})), std::min(sure, gamble + 3.75)));

  const Table states = state_table(solved(plain, {"uniform"}, {.tables = true}), 1e-4);
  std::vector<double> shares(4);
  for (std::size_t row = 0; row < states.rows(); ++row) shares[std::size_t(states.at(row, 2))] += states.at(row, 4);
  EXPECT_THAT(shares, testing::Pointwise(testing::DoubleNear(1e-6), {0.0, 0.5, 0.375, 0.125}));
}

INSTANTIATE_TEST_SUITE_P(Solve, ClosedClasses, testing::Values(2, 50), testing::PrintToStringParamName());

TEST(Solve, LeavesACheapStateForAnInfiniteClassThatIsCheaperOnAverage) {
  const Model model = continuous(R"(cost = 'if(gone, x, rent)'
    parameters.rent = 4.1
    state = { x = { min = 0 }, gone = { min = 0, max = 1 } }
    decision.go = { min = 0, max = 1 }
    event = [{ when = "go and not gone", rate = 1, do = "gone = 1", cost = 1e6 },
             { rate = "0.8 * gone", do = "x += 1" }, { when = "x > 0", rate = 1, do = "x -= 1" }])");
  EXPECT_TRUE(has_cost(solved(model), 4));
  EXPECT_TRUE(has_cost(estimate(parse_model(model.source, {"rent=3.9"}), {}, {}, {}), 3.9));
}

TEST(Solve, GivesNoValueWhenARareClassDiverges) {
  const Model model = discrete(R"(cost = "x"
    state = { x = { min = 0 }, s = { min = 0, max = 2 } }
    event = [{ when = "s == 0", probability = 1e-9, do = "s = 1" }, { when = "s == 0", probability = 0.5, do = "s = 2" },
             { when = "s == 1", do = "x += 1" }])");
  EXPECT_FALSE(solved(model, {}, {}, 1).cost.value);
}

TEST(Solve, AFixedBoxGivesTheTruncatedCostAndDoesNotPassItOff) {
  const Model model = load_model("mm1");
  const Solution small = solved(model, {}, {.box = {10}});
  ASSERT_EQ(small.attempts.size(), 1);
  EXPECT_EQ(small.attempts[0].states, 11);
  EXPECT_TRUE(is_near(small.attempts[0].cost, mean_of(finite_queue_law(0.9, 10))));
  EXPECT_FALSE(small.converged);
  EXPECT_TRUE(has_cost(solved(model, {}, {.box = {400}}), 9));
  EXPECT_THROW(static_cast<void>(solved(model, {}, {.box = {10, 10}})), InputError);
}

TEST(Solve, MeetsATightTolerance) {
  EXPECT_TRUE(has_cost(solved(load_model("service-rate"), {}, {.tolerance = 1e-9}), 1418.0 / 73, 2e-9));
}

TEST(Solve, ASpentBudgetIsInconclusive) {
  const Model model = load_model("criss-cross-finite");
  for (const Budget& budget : {Budget{.max_seconds = 0}, Budget{.max_bytes = 1e6}}) {
    const Solution solution = solve(model, {}, {}, budget);
    EXPECT_EQ(solution.status, Status::inconclusive);
    EXPECT_FALSE(solution.converged);
    EXPECT_FALSE(solution.cost.value);
  }
}

TEST(Solve, GivesNoValueWhenASlowChangeOfPhaseOverloadsTheQueueFarOut) {
  const Model model = continuous(R"(cost = "x"
    state = { x = { min = 0 }, on = { min = 0, max = 1 } }
    event = [{ when = "on", rate = 1, do = "x += 1" }, { when = "x > 0 and not on", rate = 20, do = "x -= 1" },
             { when = "on", rate = 5, do = "on = 0" }, { when = "not on", rate = "5 + x / 100", do = "on = 1" }])");
  EXPECT_FALSE(estimate(model, {}, {}, {}).cost.value);
}

Model queue_with_rates(const std::string& up, const std::string& down, const std::string& cost = "x") {
  return continuous(fmt::format(R"toml(cost = "{}"
    state = {{ x = {{ min = 0 }}, p = {{ min = 0, max = 1 }} }}
    event = [{{ rate = "{}", do = "x += 1" }}, {{ when = "x > 0", rate = "{}", do = "x -= 1" }},
             {{ when = "p", rate = 1, do = "p = 0" }}, {{ when = "not p", rate = 0.5, do = "p = 1" }}])toml",
                                cost, up, down));
}

TEST(Estimate, GivesNoValueWhereTheRatesOverloadTheQueueFarOut) {
  for (const Model& model :
       {queue_with_rates("0.5 + (1 - p) * x / 10000", "1"), queue_with_rates("0.5 + sqrt(x) / 100000", "1"),
        queue_with_rates("0.5 + sqrt(x) / 100", "1 + x / 1000000"),
        queue_with_rates("0.05 + sqrt(x) / 1000", "1", "x + (x > 400)")})
    EXPECT_EQ(estimate(model, {}, {}, {}).stop, Stop::no_argument) << model.source.text;
}

TEST(Estimate, LooksBehindNoWallThatNothingCrosses) {
  // The walker never turns negative, though its variables may.
  const Model model = load_model("gridworld");
  EXPECT_TRUE(has_cost(estimate(model, {}, {}, {}), 3.93241758));
  EXPECT_EQ(estimate(model, choose_problem(model, {"maxweight"}), {}, {}).status, Status::estimated);
}

TEST(Estimate, GivesNoValueWhenEveryServerSlowsToNothing) {
  const Model model = continuous(R"toml(cost = "x[1] + x[2]"
    state = { x = { size = 2, min = 0 } }
    decision = { to = { min = 1, max = 2 } }
    event = [{ rate = 0.6, do = "x[to] += 3" },
             { for = "i in 1..2", when = "x[i] > 0", rate = "1 / (1 + x[i] / 3000)", do = "x[i] -= 3" }])toml");
  EXPECT_FALSE(estimate(model, choose_problem(model, {"maxweight"}), {}, {}).cost.value);
}

TEST(Estimate, GivesNoValueWhenTwoQueuesSlowEachOtherOrADrawGrowsWithTheState) {
  const Model queues = continuous(R"toml(cost = "x[1] + x[2]"
    state = { x = { size = 2, min = 0 } }
    event = [{ for = "i in 1..2", rate = 0.3, do = "x[i] += 1" },
             { for = "i in 1..2", when = "x[i] > 0", rate = "1 / (1 + x[3 - i] / 1000)", do = "x[i] -= 1" }])toml");
  const Model births = discrete(R"toml(cost = "x"
    state = { x = { min = 0 } }
    event = [{ when = "x > 0", probability = 0.8, do = "x -= 1" },
             { draw = "d ~ poisson(0.3 + x / 1000)", do = "x += d" }])toml");
  for (const Model* model : {&queues, &births}) EXPECT_FALSE(estimate(*model, {}, {}, {}).cost.value);
}

TEST(Estimate, KeepsItsValueWhereOnlyOnePhasePushesOutward) {
  EXPECT_TRUE(estimate(queue_with_rates("1.5 * p", "1 + 1 / (1 + x)"), {}, {}, {}).converged);
  // The retrial queue holds  rho (arrival + retry rho) / (retry (1 - rho))  in its orbit.
  const Model retrials = continuous(R"(cost = "x"
    state = { x = { min = 0 }, busy = { min = 0, max = 1 } }
    event = [{ when = "busy", rate = 0.5, do = "x += 1" }, { when = "not busy", rate = 0.5, do = "busy = 1" },
             { when = "busy", rate = 1, do = "busy = 0" }, { when = "not busy", rate = "x", do = "x -= 1; busy = 1" }])");
  EXPECT_TRUE(has_cost(estimate(retrials, {}, {}, {}), 1));
}

TEST(Estimate, GivesNoValueForAPolicyThatGivesUpFarOut) {
  const Model model = continuous(R"toml(cost = "x"
    state = { x = { min = 0 } }
    decision = { serve = { min = 0, max = 1 } }
    event = [{ rate = 0.5, do = "x += 1" }, { when = "x > 0 and serve", rate = 1, do = "x -= 1" }]
    policy = { tired = { weight = "if(serve, 1, x / 1000)" }, idle = { minimize = "serve" } })toml");
  for (const PolicyChoice& choice : {PolicyChoice{"tired"}, {"optimal", 0.001, "idle"}})
    EXPECT_FALSE(estimate(model, choose_problem(model, choice), {}, {}).cost.value) << choice.name;
}

TEST(Estimate, GivesNoValueWhenOnlyTheTailOfADrawLeadsToATrap) {
  const Model model = discrete(R"toml(cost = "sqrt(x) + 1000 * t"
    state = { x = { min = 0 }, t = { min = 0, max = 1 } }
    event = [{ when = "x > 0", do = "x -= 1" }, { draw = "d ~ poisson(0.5)", do = "x += d; t = max(t, d > 40)" }])toml");
  EXPECT_FALSE(solve(model, {}).cost.value);
}

TEST(Grade, FindsATrapThatTheSimulationMisses) {
  const Model model = continuous(R"toml(cost = "sqrt(x) + x"
    state = { x = { min = 0 } }
    decision = { serve = { min = 0, max = 1 } }
    event = [{ rate = 0.5, do = "x += 1" }, { when = "x > 0 and serve", rate = 1, do = "x -= 1" }]
    policy = { quitter = { maximize = "serve == (x < 40)" } })toml");
  const PolicyPtr policy = choose_policy(model, {"quitter"});
  EXPECT_FALSE(grade_by_simulation(model, *policy, {}, {}).diverges);
  EXPECT_TRUE(grade_policy(model, policy, {}, {}).diverges);
}

TEST(Greedy, BreaksATieOfRoundedLawsTowardTheFirstAction) {
  // From x = 0 the mean of x^2 becomes 2 under either action.
  for (const std::string first : {"0", "1"}) {
    const Model model = discrete(fmt::format(R"toml(cost = "x^2"
      state = {{ x = {{ min = 0 }} }}
      decision = {{ a = {{ min = 0, max = 1 }} }}
      event = [{{ when = "a == {0}", draw = "d ~ poisson(1)", do = "x = d" }},
               {{ when = "a != {0}", probability = 0.5, do = "x = 2" }}])toml",
                                             first));
    std::array<double, 2> probabilities{};
    choose_policy(model, {"greedy"})->probabilities(model.start(), probabilities);
    EXPECT_EQ(probabilities[0], 1) << first;
  }
}

TEST(SavedPolicy, OfAnEstimateIsStableEvenWhereMaxWeightIsNot) {
  const Model model = server_with_a_setup();
  const std::string text = save_policy(model, *found_policy(estimate(model, {}, {}, {}), {}));
  EXPECT_TRUE(has_cost(estimate(model, {load_policy(model, {"policy.json", text})}, {}, {}), 6));
}

TEST(SavedPolicy, CostsTheSameWhenLoaded) {
  const Model model = load_model("two-queue", {"link=[0.95,0.5]"});
  for (const auto& [choice, cost] :
       {std::pair{PolicyChoice{"optimal"}, 3.52405134}, {{"optimal", 0.1}, 3.5302066}, {{"maxweight"}, 3.67072084}}) {
    const std::string text = save_policy(model, *choose_policy(model, choice));
    EXPECT_TRUE(has_cost(solve(model, {load_policy(model, {"policy.json", text})}), cost)) << choice.name;
  }
}

TEST(SavedPolicy, LoadsUnderOtherSettingsButNotForOtherVariables) {
  const Model sure_links = load_model("two-queue", {"link=[1,1]"});
  const Source saved{"policy.json", save_policy(sure_links, *choose_policy(sure_links, {}))};
  // With sure links the priority rule is optimal at any load.
  const Model lighter = load_model("two-queue", {"link=[1,1]", "arrival=[0.1,0.1]"});
  EXPECT_TRUE(has_cost(solve(lighter, {load_policy(lighter, saved)}), solved(lighter, {"greedy"}).cost.value.value()));
  // Here it meets observations that it never saw.
  const Model lossy = load_model("two-queue", {"link=[0.95,0.5]"});
  const Solution transferred = solve(lossy, {load_policy(lossy, saved)});
  EXPECT_GT(transferred.cost.value.value_or(0), 3.524);

  const Model other = load_model("mm1");
  EXPECT_THAT(input_error([&] { return load_policy(other, saved); }), HasSubstr("saved for two-queue"));
  EXPECT_THAT(input_error([&] {
                return load_policy(lossy, {"cut.json", saved.text.substr(0, 200)});
              }),
              HasSubstr("cut.json"));
}

TEST(Nonlinear, RatesMatchTheBirthDeathSeries) {
  const std::vector<std::pair<const char*, double (*)(int)>> services{
      {"sqrt(x)", [](int x) { return std::sqrt(x); }},
      {"1 + floor(x / 3)", [](int x) { return 1 + std::floor(x / 3.0); }},
      {"2 + mod(x, 3)", [](int x) { return 2.0 + x % 3; }},
      {"1 + log(x)", [](int x) { return 1 + std::log(x); }},
      {"3 - 2 * exp(-x)", [](int x) { return 3 - 2 * std::exp(-x); }},
      {"4 * x / (1 + x)", [](int x) { return 4.0 * x / (1 + x); }}};
  for (const auto& service : services) {
    const auto law = birth_death_law(500, [&](int x) { return 2 / service.second(x); });
    EXPECT_TRUE(has_cost(solved(queue("x", "2", service.first)), mean_of(law))) << service.first;
  }
}

TEST(Nonlinear, CostsMatchTheGeometricSeries) {
  const std::vector<double> law = finite_queue_law(0.5, 300);
  EXPECT_TRUE(has_cost(solved(queue("sqrt(x)")), mean_of(law, [](int x) { return std::sqrt(x); })));
  EXPECT_TRUE(has_cost(solved(queue("x^10")), mean_of(law, [](int x) { return std::pow(x, 10); })));
  EXPECT_TRUE(has_cost(solved(queue("mod(x, 2)")), 1.0 / 3));
  EXPECT_TRUE(has_cost(solved(queue("1.5^x")), 2));
  EXPECT_TRUE(has_cost(solved(queue("2^30 * (x == 30)")), 0.5));
}

TEST(Nonlinear, ComparingARemainderLetsTheValueSettle) {
  const auto law = birth_death_law(200, [](int x) { return x % 2 == 0 ? 0.25 : 0.5; });
  EXPECT_TRUE(has_cost(estimate(queue("x", "0.5", "1 + (mod(x, 2) == 0)"), {}, {}, {}), mean_of(law)));
}

TEST(Nonlinear, ProcessorSharingSplitsTheQueueByLoad) {
  const Model model = continuous(R"(cost = "x[1] + 2 * x[2]"
    parameters = { arrival = [0.2, 1], service = [1, 2] }
    state.x = { size = 2, min = 0 }
    event = [{ for = "i in 1..2", rate = "arrival[i]", do = "x[i] += 1" },
             { for = "i in 1..2", when = "x[i] > 0", rate = 'service[i] * x[i] / (x[1] + x[2])', do = "x[i] -= 1" }])");
  EXPECT_TRUE(has_cost(solved(model), (0.2 + 2 * 0.5) / 0.3));
}

TEST(Nonlinear, BinomialThinningKeepsAPoissonLaw) {
  const Model model = discrete(R"(cost = "x^2"
    state.x = { min = 0 }
    event = [{ draw = 'd ~ binomial(x, 0.4)', do = "x -= d" }, { draw = 'd ~ poisson(2)', do = "x += d" }])");
  EXPECT_TRUE(has_cost(solved(model), 5 + 25));
}

TEST(Nonlinear, JumpsOfTwoKeepTheirParityAtTheWall) {
  for (const int start : {0, 1}) {
    const Model model = continuous(fmt::format(R"(cost = 'x + 1000 * mod(x + {0}, 2)'
      state.x = {{ min = 0, start = {0} }}
      event = [{{ rate = 0.8, do = "x += 2" }}, {{ when = "x > 1", rate = 1, do = "x -= 2" }}])",
                                               start));
    EXPECT_TRUE(has_cost(solved(model), 8 + start));
    EXPECT_THAT(input_error([&] { return solved(model, {}, {.at = {{start + 3}}}); }), HasSubstr("does not reach"));
  }
}

/// The average cost from state 0, given the rates of jumps: the limit of the powers of a lazy uniformised chain.
double dense_cost(Eigen::MatrixXd jumps, const Eigen::VectorXd& cost) {
  jumps /= 2 * jumps.rowwise().sum().maxCoeff() + 1;
  jumps.diagonal() += (1 - jumps.rowwise().sum().array()).matrix();
  for (int squaring = 0; squaring < 30; ++squaring) {
    const Eigen::MatrixXd square = jumps.lazyProduct(jumps);
    jumps = square.rowwise().sum().cwiseInverse().asDiagonal() * square;
  }
  return jumps.row(0).dot(cost);
}

/// Each action spreads four quarters of probability, or of rate, over one or two states. So chains are often periodic
/// or have several closed classes.
class RandomModel {
 public:
  RandomModel(int seed, bool in_slots) : in_slots_(in_slots) {
    Random random(seed);
    const std::size_t states = 2 + random() % 5;
    const std::size_t actions = 2 + random() % 2;
    quarters_.resize(states, Grid(actions, std::vector<int>(states)));
    costs_.resize(states, std::vector<int>(actions));
    for (std::size_t s = 0; s < states; ++s) {
      const bool absorbing = s > 0 && random() % 5 == 0;
      for (std::size_t a = 0; a < actions; ++a) {
        const int first = int(random() % 5);
        for (const int share : {first, in_slots ? 4 - first : int(random() % 40)}) {
          quarters_[s][a][absorbing ? s : random() % states] += share;
        }
        costs_[s][a] = int(random() % 15) - 5;
      }
    }
  }

  Model model() const {
    const std::string head = fmt::format(R"(cost = "c[s][a]"
      parameters = {{ c = {}, w = {}, n = {} }}
      state.s = {{ min = 1, max = "n" }}
      decision.a = {{ min = 1, max = {} }}
      [[event]]
      )",
                                         costs_, quarters_, costs_.size(), costs_[0].size());
    if (!in_slots_) return continuous(head + "for = 't in 1..n'\nrate = 'w[s][a][t] / 4'\ndo = 's = t'");
    std::vector<std::string> law(costs_.size());
    for (std::size_t t = 0; t < law.size(); ++t) law[t] = fmt::format("w[s][a][{}] / 4", t + 1);
    return discrete(head + fmt::format("draw = 't ~ [{}]'\ndo = 's = t + 1'", fmt::join(law, ", ")));
  }

  double uniform_cost() const {
    return cost_under([this](int, int) { return 1.0 / actions(); });
  }

  double least_cost() const {
    double least = std::numeric_limits<double>::infinity();
    const auto place_value = [this](int s) { return int(std::lround(std::pow(actions(), s))); };
    for (int policy = 0; policy < place_value(states()); ++policy) {
      least = std::min(least, cost_under([&](int s, int a) { return policy / place_value(s) % actions() == a; }));
    }
    return least;
  }

 private:
  using Grid = std::vector<std::vector<int>>;
  int states() const { return int(costs_.size()); }
  int actions() const { return int(costs_[0].size()); }

  double cost_under(const std::function<double(int, int)>& probability) const {
    Eigen::MatrixXd jumps = Eigen::MatrixXd::Zero(states(), states());
    Eigen::VectorXd cost = Eigen::VectorXd::Zero(states());
    for (int s = 0; s < states(); ++s) {
      for (int a = 0; a < actions(); ++a) {
        cost[s] += probability(s, a) * costs_[s][a];
        for (int t = 0; t < states(); ++t) jumps(s, t) += probability(s, a) * quarters_[s][a][t] / 4;
      }
    }
    return dense_cost(jumps, cost);
  }

  bool in_slots_;
  std::vector<Grid> quarters_;
  Grid costs_;
};

/// Two queues in tandem, with 13 x 13 states and a choice of which to serve. Either may also be left idle.
TEST(RandomModels, TandemQueuesAgreeWithValueIteration) {
  constexpr int room = 12;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const auto tenths = [&random] { return double(1 + random() % 20) / 10; };
    const std::array<double, 5> p{tenths(), tenths(), tenths(), tenths(), 10 * tenths()};
    const Model model = continuous(fmt::format(R"(cost = 'x + p[4] * sqrt(x * y) + abs(y - 3) + (serve > 0)'
      parameters = {{ p = {}, room = {} }}
      state = {{ x = {{ min = 0, max = "room" }}, y = {{ min = 0, max = "room" }} }}
      decision.serve = {{ min = 0, max = 2 }}
      event = [{{ rate = "p[1]", do = 'x = min(x + 2, room)', cost = 'p[5] * (x + 2 > room)' }},
               {{ when = "serve == 1 and y < room", rate = 'p[2] * min(x, 2)', do = "x -= 1; y += 1" }},
               {{ when = "serve == 2", rate = 'p[3] * y / (1 + x + y)', do = 'y = floor(y / 2)' }},
               {{ rate = 0.1, do = "x = 0; y = 0" }}])",
                                               p, room));

    // Relative value iteration, uniformised at rate 8.
    Eigen::MatrixXd h = Eigen::MatrixXd::Zero(room + 1, room + 1);
    Eigen::MatrixXd residual = h;
    do {
      for (int x = 0; x <= room; ++x) {
        for (int y = 0; y <= room; ++y) {
          const double first = x > 0 && y < room ? p[1] * std::min(x, 2) * (h(x - 1, y + 1) - h(x, y)) : 0;
          const double second = p[2] * y / (1 + x + y) * (h(x, y / 2) - h(x, y));
          const double arrival = p[0] * (h(std::min(x + 2, room), y) - h(x, y) + (x + 2 > room ? p[4] : 0));
          residual(x, y) = x + p[3] * std::sqrt(x * y) + std::abs(y - 3) + arrival + 0.1 * (h(0, 0) - h(x, y)) +
                           std::min({0.0, 1 + first, 1 + second});
        }
      }
      h += residual / 8;
    } while (residual.maxCoeff() - residual.minCoeff() > 1e-8);

    const Solution solution = solved(model, {}, {.tolerance = 1e-7, .at = {{7, 5}}});
    EXPECT_TRUE(has_cost(solution, residual(0, 0), 1e-6)) << seed;
    EXPECT_TRUE(is_near(solution.at[0].value, h(7, 5) - h(0, 0), 1e-6)) << seed;
  }
}

TEST(RandomModels, AgreeWithEnumeratingEveryPolicy) {
  for (int seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    const RandomModel random(seed, seed % 2 == 0);
    const Model model = random.model();
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, model.source.text));
    const double least = random.least_cost();
    ASSERT_TRUE(has_cost(solved(model), least));
    EXPECT_TRUE(has_cost(solve(model, {choose_policy(model, {})}), least));
    EXPECT_TRUE(has_cost(solved(model, {"uniform"}), random.uniform_cost()));
  }
}

}  // namespace
}  // namespace foster
