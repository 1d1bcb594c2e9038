// Seeded chains that look settled near the start and are not: far wells, far traps, and runaways in cones.
#include <numbers>
#include <random>

#include <nlohmann/json.hpp>
#include "tests/support.hpp"

namespace foster {
namespace {

class FarOut : public testing::TestWithParam<int> {
 protected:
  int between(int least, int most) { return least + int(random_() % unsigned(most - least + 1)); }
  bool has_queue() const { return GetParam() % 2 == 1; }

  /// Odd seeds add an independent queue of mean 1.
  Model with_queue(const std::string& cost, const std::string& state, const std::string& events) const {
    return continuous(
        fmt::format("cost = '{}{}'\nstate = {{ {}{} }}\nevent = [{}{}]", cost, has_queue() ? " + q" : "", state,
                    has_queue() ? ", q = { min = 0 }" : "", events,
                    has_queue() ? ", { rate = 1, do = 'q += 1' }, { when = 'q > 0', rate = 2, do = 'q -= 1' }" : ""));
  }

  Model birth_death(const std::string& birth, const std::string& death) const {
    return with_queue("x", "x = { min = 0 }",
                      fmt::format("{{ rate = '{}', do = 'x += 1' }}, {{ when = 'x > 0', rate = '{}', do = 'x -= 1' }}",
                                  birth, death));
  }

  /// With the checker and without it. Gives the former.
  static std::optional<Solution> expect_nothing_wrong(const Model& model, double cost) {
    Solution solution;
    for (const bool proves : {false, true}) {
      solution = solved(model, {}, {.proves = proves}, model.state_size() > 1 || std::isinf(cost) ? 0.5 : 60);
      const double slack = std::isinf(cost) ? 0 : 1e-9 * cost;
      EXPECT_LE(solution.cost.lower.value_or(cost), cost + slack) << model.source.text;
      EXPECT_GE(solution.cost.upper.value_or(cost), cost - slack) << model.source.text;
      EXPECT_TRUE(solution.status != Status::unstable || std::isinf(cost)) << model.source.text;
      if (solution.cost.value) {
        EXPECT_NEAR(*solution.cost.value, cost, solution.cost.error + slack) << model.source.text;
      }
    }
    return solution;
  }

 private:
  std::mt19937 random_{unsigned(GetParam())};
};

TEST_P(FarOut, AWellGetsItsShare) {
  const int base = between(2, 6);
  const int half = between(80, 160);
  const int most = between(3, 5) * half;
  const std::vector<double> law = birth_death_law(1500, [&](int x) {
    const double square = (x - 1.0) * (x - 1.0);
    return (base + most * square / (half * half + square)) / x;
  });
  const double cost = mean_of(law) + (has_queue() ? 1 : 0);
  const std::optional<Solution> solution =
      expect_nothing_wrong(birth_death(fmt::format("{} + {} * x^2 / ({}^2 + x^2)", base, most, half), "x"), cost);
  if (!has_queue()) {
    EXPECT_TRUE(is_certified(*solution, cost, 1e-9 * cost));
  }
}

TEST_P(FarOut, ATrapIsNotOverlooked) {
  const std::array deaths{"if(x < {}, 3, 0)", "3 / (1 + x / {})", "3 * exp(-x / {})", "3 / (1 + floor(x / {}))"};
  const int distance = between(1, 9) * int(std::pow(10, between(2, 6)));
  expect_nothing_wrong(birth_death("1", fmt::format(fmt::runtime(deaths[GetParam() / 2 % deaths.size()]), distance)),
                       infinity);
}

/// The arrivals point into a cone, within which service fades.
TEST_P(FarOut, ARunawayInAConeIsNotOverlooked) {
  const int a = between(1, 7);
  const int b = between(1, 7);
  const std::string service = fmt::format("{} / (1 + min(max({} * x - {} * y, 0), max({} * y - {} * x, 0))^2 / {})",
                                          3 * (a + b), 5 * b, 4 * a, 5 * a, 4 * b, between(1, 100) * 10'000);
  const Model model =
      with_queue("x + y", "x = { min = 0 }, y = { min = 0 }",
                 fmt::format("{{ rate = {0}, do = 'x += 1' }}, {{ when = 'x > 0', rate = '{2}', do = 'x -= 1' }},"
                             "{{ rate = {1}, do = 'y += 1' }}, {{ when = 'y > 0', rate = '{2}', do = 'y -= 1' }}",
                             a, b, service));
  expect_nothing_wrong(model, infinity);
}

INSTANTIATE_TEST_SUITE_P(Seeds, FarOut, testing::Range(0, 8));

Model plain_queue(const std::string& cost, const std::string& arrival) {
  return continuous(fmt::format(R"toml(cost = "{}"
    state.x = {{ min = 0 }}
    event = [{{ rate = "{}", do = "x += 1" }}, {{ when = "x > 0", rate = 2, do = "x -= 1" }}])toml",
                                cost, arrival));
}

TEST(Estimate, GivesNoValueWhereTheTroubleStartsPastAnOverflowOrTheHorizon) {
  for (const auto& [cost, arrival] : {std::pair("exp(x^2 / 1e4)", "1"),
                                      {"1.5^x", "1 + x / 1e5"},
                                      {"x", "1 + 1e-6 * sqrt(x)"},
                                      {"sqrt(x)", "1 + log(1 + x) / 100"}})
    EXPECT_FALSE(solved(plain_queue(cost, arrival)).cost.value) << cost << " " << arrival;
}

TEST(Rates, ThatAreDampedOrNestedAreProved) {
  const std::vector<std::pair<const char*, double (*)(double)>> arrivals{
      {"1 + x * exp(-x / 3)", [](double x) { return 1 + x * std::exp(-x / 3); }},
      {"1 + x^2 / (5 + x^2) * exp(-0.5)", [](double x) { return 1 + x * x / (5 + x * x) * std::exp(-0.5); }},
      {"1 + 0^(10^-400)", [](double) { return 1.0; }}};
  for (const auto& arrival : arrivals) {
    const std::vector<double> law = birth_death_law(400, [&](int x) { return arrival.second(x - 1) / 2; });
    EXPECT_TRUE(
        is_certified(solved(plain_queue("exp(-x)", arrival.first)), mean_of(law, [](int x) { return std::exp(-x); })))
        << arrival.first;
  }
}

/// Two absorbing states, and a price that the far tail of the draw adds to in proportion.
TEST(TrueLaws, WeighClosedClassesAndPriceTheirTails) {
  for (const auto& [law, zero, one, mean] : {std::tuple("poisson(1)", std::exp(-1), std::exp(-1), 1.0),
                                             {"geometric(0.25)", 0.25, 0.1875, 3.0},
                                             {"binomial(100, 0.01)", std::pow(0.99, 100), std::pow(0.99, 99), 1.0}}) {
    const Model model = discrete(fmt::format(R"toml(cost = 0
      state.x = {{ min = 0, max = 2 }}
      event = [{{ when = "x == 0", draw = "d ~ {0}", do = "x = min(d, 2)" }},
               {{ when = "x == 2", draw = "d ~ {0}", cost = "max(d - 1, 0)", do = "x = 2" }}])toml",
                                             law));
    EXPECT_TRUE(is_certified(solved(model), (1 - zero - one) / (1 - zero) * (mean - 1 + zero))) << law;
  }
}

TEST(TrueLaws, CountTrialsThatAreWrittenWithARoot) {
  const auto solution = [](const char* trials) {
    return solved(discrete(fmt::format(R"toml(cost = "x"
      state.x = {{ min = 0, max = 2 }}
      event = [{{ when = "x == 0", draw = "d ~ binomial({}, 0.5)", do = "x = 1 + (d > 0)" }}])toml",
                                       trials)));
  };
  EXPECT_TRUE(is_certified(solution("2 * sqrt(2)^x"), 1.75));
  EXPECT_NE(solution("2 * exp(exp(-1000 - x))").status, Status::certified);
}

/// The drift of q^2 is added to the cost. It has mean 0, and falls without bound whenever the link is up.
TEST(Clipping, AveragesOverObservationsBeforeItBoundsAResidual) {
  const Solution shaped = solved(discrete(R"toml(cost = "q + 0.8 * q + 0.4 + (up and q > 0) * (0.2 - 2 * q)"
    state.q = { min = 0 }
    observe.up = { probabilities = [0.5, 0.5] }
    event = [{ when = "up and q > 0", do = "q -= 1" }, { probability = 0.4, do = "q += 1" }])toml"));
  EXPECT_TRUE(is_certified(shaped, 0.4 * 0.6 / (0.5 - 0.4)));
  EXPECT_FALSE(shaped.certificate->functions.contains("lower"));
}

/// Plays a policy, but tells a proof nothing of it.
class BlackBox : public Policy {
 public:
  explicit BlackBox(PolicyPtr inner) : inner_(std::move(inner)) {}
  void probabilities(std::span<const Int> situation, std::span<double> out) override {
    inner_->probabilities(situation, out);
  }
  void add_landmarks(std::span<const Int> /*situation*/, Landmarks& /*landmarks*/) override {}
  nlohmann::json to_json() const override { return {{"kind", "unknown"}}; }

 private:
  PolicyPtr inner_;
};

/// From a corner of any box, `sloped` leaves through a wall on its way home.
TEST(BlackBox, HasACostOnlyIfTheRuleBeyondTheBoxHardlyActs) {
  const Model model = continuous(R"toml(cost = "3 * x + y"
    state = { x = { min = 0 }, y = { min = 0 } }
    decision.help = { min = 0, max = 1 }
    event = [{ rate = 0.96, do = "x += 1" }, { when = "x > 0", rate = "1 + 0.5 * help", do = "x -= 1" },
             { rate = 0.48, do = "y += 1" }, { when = "y > 0 and not help", rate = 1, do = "y -= 1" }]
    policy.sloped.maximize = "help == (x > 2 + y / 3 or y == 0)"
    policy.always.maximize = "help")toml");
  const auto blindly = [&](const char* name) {
    return solve(model, {std::make_shared<BlackBox>(choose_policy(model, {name}))}, {.ceiling = 100});
  };
  const Solution sloped = blindly("sloped");
  EXPECT_EQ(sloped.status, Status::estimated);
  EXPECT_TRUE(has_cost(sloped, solved(model, {"sloped"}).cost.value.value()));
  EXPECT_THAT(sloped.note, testing::HasSubstr("maxweight stands in"));
  EXPECT_EQ(blindly("always").status, Status::inconclusive);
}

TEST(Polynomials, SpareTheBoxWhereTheyAreExact) {
  for (const auto& [model, cost] :
       {std::pair(named_model("cascade", {"n=3"}), 250.0), {named_model("priority", {"load=0.99"}), 99.98019802}}) {
    const Solution solution = solved(model);
    EXPECT_TRUE(is_certified(solution, cost, 1e-7));
    EXPECT_EQ(solution.certificate->theorem, Certificate::Theorem::polynomial_bounds);
  }
}

TEST(Scale, AChangeOfUnitsChangesOnlyTheCost) {
  for (const double unit : {1e-12, 1e12}) {
    for (const char* speed : {"1e-6", "1e6"}) {
      const Model model = continuous(fmt::format(R"(cost = "{0} * x"
        state.x = {{ min = 0 }}
        event = [{{ rate = "0.9 * {1}", do = "x += 1" }}, {{ when = "x > 0", rate = {1}, do = "x -= 1" }}])",
                                                 unit, speed));
      EXPECT_TRUE(is_certified(solved(model), 9 * unit, 0)) << unit << " " << speed;
    }
  }
}

TEST(Scale, ACostOfZeroConverges) {
  for (const char* cost : {"0", "x - 1", "x * (x < 0)"}) {
    EXPECT_TRUE(is_certified(solved(plain_queue(cost, "1")), 0, 0)) << cost;
  }
}

TEST(FixedBox, WithTwoWellsHasItsOwnCostRight) {
  const std::vector<double> law = birth_death_law(300, [](int x) { return x <= 60 ? 0.25 : 1 / (0.004 * x); });
  const Solution::Attempt box = solved(named_model("thrashing"), {}, {.box = {300}}).attempts.back();
  EXPECT_TRUE(box.is_known());
  EXPECT_TRUE(is_near(box.cost, mean_of(law), 1e-8));
}

TEST(Stop, SaysWhyTheTruncationGrewNoFurther) {
  const Model model = load_model("mm1");
  EXPECT_EQ(solved(model).stop, Stop::met);
  EXPECT_EQ(solved(model, {}, {.box = {10}}).stop, Stop::fixed);
  EXPECT_EQ(solved(model, {}, {}, 0).stop, Stop::out_of_time);
  EXPECT_EQ(solve(load_model("criss-cross"), {}, {}, {.max_bytes = 1e6}).stop, Stop::out_of_memory);
  EXPECT_EQ(solved(named_model("cone")).stop, Stop::no_argument);
}

/// The hand turns with eigenvalues 48 (1 - exp(2 pi i k / 48)), which are far from 0 and yet decay slowly.
TEST(Relaxation, CountsAModeThatTurnsFast) {
  const Solution solution = solved(named_model("clock"), {}, {.relaxation = true});
  EXPECT_TRUE(is_near(solution.relaxation.value().time, 1 / (48 * (1 - std::cos(2 * std::numbers::pi / 48))), 1e-5));
}

}  // namespace
}  // namespace foster
