// Figures worked out by other means: the costs in data/reference.csv, relative values, drift constants and regrets.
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

  Model load() const {
    std::istringstream words(set);
    return named_model(model, {std::istream_iterator<std::string>(words), {}});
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

TEST_P(Reference, CostIsProvedWhereNeededAndNeverWrong) {
  const Row& row = GetParam();
  const bool must_answer = row.needs != "honesty";
  const Model model = row.load();
  const Solution solution = must_answer ? solved(model, {row.policy}) : solved(model, {row.policy}, {}, 1);

  if (must_answer && row.needs == "proof") {
    EXPECT_TRUE(std::isinf(row.cost) ? is_unstable(solution) : is_certified(solution, row.cost, row.tolerance));
    return;
  }
  if (solution.cost.lower || solution.cost.upper || solution.status == Status::unstable) {
    EXPECT_TRUE(is_backed(solution));
  }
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
    // Proved bounds that are far apart give no value.
    EXPECT_EQ(solution.status, solution.cost.lower && solution.cost.upper ? Status::certified : Status::inconclusive);
  }
}

INSTANTIATE_TEST_SUITE_P(Solve, Reference, testing::ValuesIn(reference_rows()), NamedAfterParameter());

void expect_values(const Model& model, const std::string& policy, const std::vector<Point>& states,
                   const std::vector<double>& values) {
  const Solution solution = solved(model, {policy}, {.at = states});
  EXPECT_TRUE(solution.converged) << solution.note;
  for (std::size_t k = 0; k < states.size(); ++k) EXPECT_TRUE(is_near(solution.at[k].value, values[k])) << policy;
  if (policy == "optimal" && model.action_count() > 1) return;  // only a given policy's values are proved
  ASSERT_TRUE(is_backed(solution));
  for (std::size_t k = 0; k < states.size(); ++k) {
    for (const Estimate& bounds : {Estimate(solution.at[k]), solution.certificate->claimed.at.at(k)}) {
      ASSERT_TRUE(interval_holds(bounds, values[k], 5e-6));
      EXPECT_LE(*bounds.upper - *bounds.lower, 1e-4 * std::max(1.0, values[k]));
    }
  }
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

DriftResult drift_of(const Model& model, const PolicyChoice& policy, const std::string& lyapunov = "") {
  return check_drift(model, choose_problem(model, policy), {lyapunov}, {.max_seconds = 120});
}

void expect_epsilon(const DriftResult& result, double epsilon) {
  ASSERT_EQ(to_string(result.status), "certified") << result.note;
  EXPECT_EQ(verdict_on(*result.certificate), "valid");
  EXPECT_TRUE(is_near(result.epsilon, epsilon, 1e-3 * epsilon)) << result.note;
  EXPECT_FALSE(result.witness);
}

TEST(Drift, MaxWeightPullsTwoQueuesInByTwiceTheSlack) {
  expect_epsilon(drift_of(load_model("two-queue"), {"maxweight"}), 0.02);
}

/// The drift of x^2 is -2 (service - arrival) x + arrival + service.
TEST(Drift, OfOneQueueMatchesTheClosedForm) {
  const DriftResult result = drift_of(load_model("mm1"), {"uniform"});
  expect_epsilon(result, 0.2);
  EXPECT_TRUE(is_near(result.constant, 1.9, 1e-3));
}

TEST(Drift, UsesTheGivenLyapunovFunction) {
  const Model model = load_model("mm1");
  const DriftResult result = drift_of(model, {"uniform"}, "x * (x + 1) / (service - arrival)");
  expect_epsilon(result, 2);
  EXPECT_TRUE(is_near(result.constant, 18, 1e-3));
  expect_epsilon(drift_of(model, {"uniform"}, "x^3"), 1);
  EXPECT_EQ(to_string(drift_of(model, {"uniform"}, "x").status), "refuted");
  EXPECT_THAT(input_error([&] { return drift_of(model, {"uniform"}, "y^2"); }), testing::HasSubstr("unknown name 'y'"));
}

/// Greedy prefers the second queue, so it is the first that runs away.
TEST(Drift, GreedyHasAWitnessAlongTheStarvedQueue) {
  const DriftResult result = drift_of(load_model("two-queue"), {"greedy"});
  ASSERT_EQ(to_string(result.status), "refuted") << result.note;
  EXPECT_EQ(verdict_on(*result.certificate), "valid");
  EXPECT_FALSE(result.epsilon);
  ASSERT_TRUE(result.witness);
  EXPECT_THAT(result.witness->origin, testing::Each(testing::Ge(0)));
  EXPECT_GT(result.witness->direction[0], result.witness->direction[1]);
  EXPECT_GE(result.witness->direction[1], 0);
  EXPECT_GE(result.witness->slope, 0);
}

TEST(Drift, EveryEpsilonWorksWhenJobsAbandon) { expect_epsilon(drift_of(load_model("abandonment"), {"maxweight"}), 1); }

/// The inner policy acts with probability 1 / (L |x|), so it moves the constant and not epsilon.
TEST(Drift, UnderAThresholdCoversEveryInnerPolicy) {
  const Model model = load_model("two-queue");
  const DriftResult every = drift_of(model, {"optimal", 0.1});
  ASSERT_NO_FATAL_FAILURE(expect_epsilon(every, 0.02));
  EXPECT_EQ(every.certificate->policy, "");
  for (const char* inner : {"greedy", "uniform"}) {
    const DriftResult one = drift_of(model, {inner, 0.1});
    ASSERT_NO_FATAL_FAILURE(expect_epsilon(one, 0.02));
    EXPECT_LE(*one.constant, *every.constant * 1.001) << inner;
  }
}

TEST(Threshold, CostsOfTheClassAreCertifiedAroundTheReference) {
  const Model model = load_model("two-queue", good_link);
  EXPECT_TRUE(is_certified(solved(model, {"optimal", 0.1}), 3.5302066, 1e-7));
  EXPECT_TRUE(is_certified(solved(model, {"uniform", 0.1}), 20.234705, 1e-6));
}

TEST(Npg, RegretsMatchTheReference) {
  const Model model = load_model("two-queue", good_link);
  for (const auto& [iterations, regret] : {std::pair{100, 62.4921}, {400, 112.7845}}) {
    const NpgResult result = learn_npg(model, {.iterations = iterations, .initial = {"uniform", 0.1}});
    ASSERT_EQ(result.costs.size(), iterations);
    EXPECT_TRUE(is_near(result.truth->regret, regret, 1e-3));
    EXPECT_TRUE(is_near(result.truth->best_in_class, 3.5302066));
    EXPECT_TRUE(is_near(result.costs.front(), 20.234705));
    EXPECT_TRUE(has_cost(solve(model, {result.policy}), result.costs.back()));
  }
}

}  // namespace
}  // namespace foster
