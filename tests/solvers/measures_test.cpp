#include "solvers/measures.hpp"

#include "tests/support.hpp"

namespace foster {
namespace {

std::optional<double> stationary_mean(const Model& model, const std::string& policy, const std::string& text) {
  const Problem problem = choose_problem(model, {policy});
  const Measure measure(model, text);
  const Solution mean = measure.mean(problem, solve(model, problem), 1e-5, {.max_seconds = 120});
  if (mean.status == Status::certified) {
    EXPECT_TRUE(is_backed(mean)) << text;
  }
  return mean.converged ? mean.cost.value : std::nullopt;
}

TEST(Measures, OfOneQueueMatchTheGeometricLawFarIntoTheTail) {
  const Model model = load_model("mm1");
  for (const auto& [text, mean] :
       {std::pair("x >= 150", std::pow(0.9, 150)), {"x >= 400", std::pow(0.9, 400)}, {"x > 0", 0.9}, {"x^2", 171.0}})
    EXPECT_NEAR(stationary_mean(model, "uniform", text).value() / mean, 1, 1e-5) << text;
  EXPECT_EQ(stationary_mean(model, "uniform", "x < 0"), 0);
  EXPECT_NEAR(stationary_mean(model, "uniform", "x - 9").value(), 0, 1e-4);
}

TEST(Measures, OfATandemMatchTheProductFormInAJointTail) {
  const Model tandem = continuous(R"(cost = "a + b"
    state = { a = { min = 0 }, b = { min = 0 } }
    event = [{ rate = 0.7, do = "a += 1" }, { when = "a > 0", rate = 1, do = "a -= 1; b += 1" },
             { when = "b > 0", rate = 1, do = "b -= 1" }])");
  EXPECT_NEAR(stationary_mean(tandem, "uniform", "a + b >= 70").value() / (std::pow(0.7, 70) * (1 + 70 * 0.3)), 1,
              1e-4);
}

TEST(Measures, OfARareCornerAreNotTakenForZero) {
  const Model model = continuous(R"toml(cost = "sum(q)"
    state.q = { size = 2, min = 0 }
    event = [{ for = "i in 1..2", rate = 0.8, do = "q[i] += 1" },
             { for = "i in 1..2", when = "q[i] > 0", rate = 1, do = "q[i] -= 1" }])toml");
  double mean = 0;
  for (int first = 1; first < 5000; ++first) mean += 0.2 * std::pow(0.8, first + (4999 + first) / first);
  EXPECT_NEAR(stationary_mean(model, "uniform", "q[1] * q[2] >= 5000").value() / mean, 1, 1e-4);
}

TEST(Measures, MayReadObservationsAndDecisions) {
  // Jobs leave as fast as they come.
  EXPECT_TRUE(is_near(stationary_mean(load_model("two-queue", {"link=[0.95,0.5]"}), "maxweight",
                                      "service[1] * (serve == 1 and up[1] and q[1] > 0)"),
                      0.2, 1e-5));
}

TEST(Measures, UnderTheOptimumFollowItIntoTheTail) {
  // The dearer queue has priority, so it is an M/M/1 queue.
  const Model model = continuous(R"(cost = "5 * x + y"
    state = { x = { min = 0 }, y = { min = 0 } }
    decision.first = { min = 0, max = 1 }
    event = [{ rate = 0.3, do = "x += 1" }, { when = "x > 0 and first", rate = 1, do = "x -= 1" },
             { rate = 0.3, do = "y += 1" }, { when = "y > 0 and not first", rate = 1, do = "y -= 1" }])");
  EXPECT_NEAR(stationary_mean(model, "optimal", "x >= 20").value() / std::pow(0.3, 20), 1, 1e-4);
}

TEST(Measures, WithNoMeanGetNoValue) { EXPECT_FALSE(stationary_mean(load_model("mm1"), "uniform", "exp(x / 9)")); }

}  // namespace
}  // namespace foster
