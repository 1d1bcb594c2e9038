// Figures worked out by other means: the costs in data/reference.csv, relative values, drift constants and regrets.
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "lib/base/files.hpp"
#include "solvers/certify/drift.hpp"
#include "solvers/learn/npg.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

const Settings good_link{"link=[0.95,0.5]"};

struct Row {
  std::string model, set, policy, needs;
  double cost = 0, tolerance = 0;

  std::string name() const { return model + " " + set + " " + policy; }
  bool is_heavy() const { return model == "ten-queue" || (model == "criss-cross" && !set.starts_with("arrival")); }
  Model load() const {
    std::istringstream words(set);
    const std::string trap = FOSTER_TEST_DATA "/traps/" + model + ".toml";
    return load_model(std::filesystem::exists(trap) ? trap : model, {std::istream_iterator<std::string>(words), {}});
  }
};

std::vector<Row> reference_rows() {
  std::istringstream file(read_file(FOSTER_TEST_DATA "/reference.csv"));
  std::vector<Row> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::istringstream fields(line);
    const auto next = [&fields] {
      std::string field;
      std::string rest;
      if (fields.peek() == '"') fields >> std::quoted(field);
      std::getline(fields, rest, ',');
      return field + rest;
    };
    Row& row = rows.emplace_back(Row{next(), next(), next()});
    row.cost = std::stod(next());
    row.tolerance = std::strtod(next().c_str(), nullptr);
    row.needs = next();
  }
  return rows;
}

class Reference : public testing::TestWithParam<Row> {};

TEST_P(Reference, CostIsRightOrWithheld) {
  const Row& row = GetParam();
  const bool must_answer = std::isfinite(row.cost) && row.needs != "honesty" && !row.is_heavy();
  const Model model = row.load();
  const Solution solution = must_answer ? solved(model, {row.policy}) : solved(model, {row.policy}, {}, 1);

  EXPECT_LE(solution.cost.lower.value_or(row.cost), row.cost + row.tolerance);
  EXPECT_GE(solution.cost.upper.value_or(row.cost), row.cost - row.tolerance);
  if (std::isinf(row.cost)) {
    EXPECT_THAT(solution.status, testing::AnyOf(Status::inconclusive, Status::unstable));
    EXPECT_FALSE(solution.cost.value);
  } else if (must_answer || solution.converged) {
    EXPECT_TRUE(has_cost(solution, row.cost));
  } else if (solution.cost.value) {
    EXPECT_NEAR(*solution.cost.value, row.cost, 2 * solution.cost.error + row.tolerance);
  } else {
    EXPECT_EQ(solution.status, Status::inconclusive);
  }
}

INSTANTIATE_TEST_SUITE_P(Solve, Reference, testing::ValuesIn(reference_rows()), NamedAfterParameter());

void expect_values(const Model& model, const std::string& policy, const std::vector<Point>& states,
                   const std::vector<double>& values) {
  const Solution solution = solved(model, {policy}, {.at = states});
  EXPECT_TRUE(solution.converged) << solution.note;
  for (std::size_t k = 0; k < states.size(); ++k) EXPECT_TRUE(is_near(solution.at[k].value, values[k])) << policy;
}

TEST(RelativeValues, OfTwoQueuesMatchSparseLU) {
  const Model model = load_model("two-queue", good_link);
  const std::vector<Point> states{{0, 0}, {1, 0}, {5, 3}, {40, 20}};
  expect_values(model, "maxweight", states, {0, 15.27128, 420.15398, 24743.52011});
  expect_values(model, "optimal", states, {0, 14.62162, 393.19530, 21575.65029});
}

/// V(x) = x (x + 1) / (2 (service - arrival)).
TEST(RelativeValues, OfOneQueueMatchTheClosedFormFarOut) {
  expect_values(load_model("mm1"), "optimal", {{1}, {10}, {100}, {1000}}, {10, 550, 50'500, 5'005'000});
  expect_values(load_model("mm1", {"arrival=0.1"}), "optimal", {{1000}}, {500'500 / 0.9});
}

DriftResult drift_of(const Model& model, const std::string& policy, const std::string& lyapunov = "") {
  return check_drift(model, choose_problem(model, {policy}), {lyapunov}, {.max_seconds = 120});
}

void expect_epsilon(const DriftResult& result, double epsilon) {
  EXPECT_THAT(result.status, testing::AnyOf(DriftResult::Status::estimated, DriftResult::Status::certified));
  EXPECT_TRUE(is_near(result.epsilon, epsilon, 1e-3 * epsilon)) << result.note;
  EXPECT_FALSE(result.witness);
}

TEST(Drift, MaxWeightPullsTwoQueuesInByTwiceTheSlack) {
  expect_epsilon(drift_of(load_model("two-queue"), "maxweight"), 0.02);
}

/// The drift of x^2 is -2 (service - arrival) x + arrival + service.
TEST(Drift, OfOneQueueMatchesTheClosedForm) {
  const DriftResult result = drift_of(load_model("mm1"), "uniform");
  expect_epsilon(result, 0.2);
  EXPECT_TRUE(is_near(result.constant, 1.9, 1e-3));
}

TEST(Drift, UsesTheGivenLyapunovFunction) {
  const Model model = load_model("mm1");
  const DriftResult result = drift_of(model, "uniform", "x * (x + 1) / (service - arrival)");
  expect_epsilon(result, 2);
  EXPECT_TRUE(is_near(result.constant, 18, 1e-3));
  expect_epsilon(drift_of(model, "uniform", "x^3"), 1);
  EXPECT_FALSE(drift_of(model, "uniform", "x").epsilon);
  EXPECT_THAT(input_error([&] { return drift_of(model, "uniform", "y^2"); }), testing::HasSubstr("unknown name 'y'"));
}

/// Greedy prefers the second queue, so it is the first that runs away.
TEST(Drift, GreedyHasAWitnessAlongTheStarvedQueue) {
  const DriftResult result = drift_of(load_model("two-queue"), "greedy");
  EXPECT_THAT(result.status, testing::AnyOf(DriftResult::Status::inconclusive, DriftResult::Status::refuted));
  EXPECT_FALSE(result.epsilon);
  ASSERT_TRUE(result.witness);
  EXPECT_THAT(result.witness->origin, testing::Each(testing::Ge(0)));
  EXPECT_GT(result.witness->direction[0], result.witness->direction[1]);
  EXPECT_GE(result.witness->direction[1], 0);
  EXPECT_GE(result.witness->slope, 0);
}

TEST(Threshold, CostsOfTheClassMatchTheReference) {
  const Model model = load_model("two-queue", good_link);
  EXPECT_TRUE(has_cost(solved(model, {"optimal", 0.1}), 3.5302066));
  EXPECT_TRUE(has_cost(solved(model, {"uniform", 0.1}), 20.234705));
}

TEST(Npg, RegretsMatchTheReference) {
  const Model model = load_model("two-queue", good_link);
  for (const auto& [iterations, regret] : {std::pair{100, 62.4921}, {400, 112.7845}}) {
    const NpgResult result = learn_npg(model, {.iterations = iterations, .initial = {"uniform", 0.1}});
    ASSERT_EQ(result.costs.size(), iterations);
    EXPECT_TRUE(is_near(result.regret, regret, 1e-3));
    EXPECT_TRUE(is_near(result.best_in_class, 3.5302066));
    EXPECT_TRUE(is_near(result.costs.front(), 20.234705));
    EXPECT_TRUE(has_cost(solve(model, {result.policy}), result.costs.back()));
  }
}

}  // namespace
}  // namespace foster
