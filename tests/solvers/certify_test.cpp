// What solve() proves about the untruncated model, against closed forms and independent solves.
#include <fmt/ranges.h>

#include <Eigen/SparseLU>
#include <array>

#include "lib/base/random.hpp"
#include "lib/learned/file.hpp"
#include "lib/learned/network_policy.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

using testing::HasSubstr;

void expect_growth(const Solution& solution, double growth) {
  ASSERT_TRUE(is_unstable(solution));
  ASSERT_TRUE(interval_holds(solution.growth, growth, 1e-12));
  EXPECT_LE(*solution.growth.upper - *solution.growth.lower, 0.01 * growth);
}

TEST(Growth, OfTwoQueuesIsBoundedToOnePercent) {
  const Model model = load_model("two-queue");
  expect_growth(solved(model, {"greedy"}), 0.01625);
  expect_growth(solved(model, {"uniform"}), 0.095);
}

TEST(CriticalLoad, JustBelowIsCertified) {
  EXPECT_TRUE(is_certified(solved(load_model("mm1", {"arrival=0.999"})), 999));
}

TEST(CriticalLoad, ItselfIsUnstableWithNoLinearGrowth) {
  const Model model = load_model("mm1", {"arrival=1"});
  const Solution solution = solved(model);
  EXPECT_TRUE(is_unstable(solution));
  EXPECT_LE(solution.growth.lower.value_or(0), 0);
}

TEST(CriticalLoad, JustAboveGrowsByTheExcess) { expect_growth(solved(load_model("mm1", {"arrival=1.001"})), 0.001); }

struct Batch {
  std::string law;
  double mean = 0, square = 0;  // the first two moments
  std::string name() const { return law; }
};

class Batches : public testing::TestWithParam<Batch> {};

/// From the drift of x^2, for x' = max(x - 1, 0) + d.
TEST_P(Batches, InSlotsMatchTheClosedForm) {
  const auto& [law, mean, square] = GetParam();
  const Model model = discrete(fmt::format(R"(cost = "x"
    state.x = {{ min = 0 }}
    event = [{{ when = "x > 0", do = "x -= 1" }}, {{ draw = "d ~ {}", do = "x += d" }}])",
                                           law));
  EXPECT_TRUE(is_certified(solved(model), (mean + square - 2 * mean * mean) / (2 * (1 - mean))));
}

TEST_P(Batches, InContinuousTimeMatchTheClosedForm) {
  const auto& [law, mean, square] = GetParam();
  const Model model = continuous(fmt::format(R"(cost = "x"
    state.x = {{ min = 0 }}
    event = [{{ when = "x > 0", rate = 1, do = "x -= 1" }}, {{ rate = 1, draw = "d ~ {}", do = "x += d" }}])",
                                             law));
  EXPECT_TRUE(is_certified(solved(model), (mean + square) / (2 * (1 - mean))));
}

INSTANTIATE_TEST_SUITE_P(Draws, Batches,
                         testing::Values(Batch{"poisson(0.7)", 0.7, 1.19}, Batch{"geometric(0.625)", 0.6, 1.32}),
                         NamedAfterParameter());

/// The law is geometric, and its ratio r balances the flow across a cut: 1 = 2 (r / 2 + r^2 / 4 + ...), so r = 2/3.
TEST(Draws, OfTheServiceMatchTheClosedForm) {
  const Model model = continuous(R"toml(cost = "x"
    state.x = { min = 0 }
    event = [{ rate = 1, do = "x += 1" }, { rate = 2, draw = "s ~ geometric(0.5)", do = "x = max(x - s, 0)" }])toml");
  EXPECT_TRUE(is_certified(solved(model), 2));
}

/// One item can be made in a slot. Under a base stock the shortfall is the slotted queue above, whose law is that of
/// x' = max(x - 1, 0) + d: with d ~ geometric(2/3) it is 2^-(k + 1). The best level is a newsvendor's.
TEST(Draws, OfDemandWithBacklogMatchTheBestBaseStock) {
  const Model model = discrete(R"toml(cost = "max(x, 0) + 9 * max(-x, 0)"
    state.x = {}
    decision.make = { min = 0, max = 1 }
    event = [{ do = "x += make" }, { draw = "d ~ geometric(2 / 3)", do = "x -= d" }]
    policy.base-stock.maximize = "make == (x < 3)")toml");
  const std::vector<double> shortfall = birth_death_law(100, [](int) { return 0.5; });
  const double best = mean_of(shortfall, [](int k) { return std::max(3 - k, 9 * (k - 3)); });
  EXPECT_TRUE(is_certified(solved(model, {"base-stock"}), best));
  EXPECT_TRUE(is_certified(solved(model), best));
}

TEST(SavedPolicy, CostsWhatTheOptimumsBoundsSay) {
  for (const Model& model : {load_model("two-queue", {"link=[0.95,0.5]"}), load_model("service-rate"),
                             load_model("abandonment"), named_model("gamble")}) {
    SCOPED_TRACE(model.name);
    const Solution best = solved(model);
    ASSERT_EQ(to_string(best.status), "certified");
    const PolicyPtr saved = load_policy(model, {"policy.json", save_policy(model, *found_policy(best, {}))});
    const Solution again = solve(model, {saved}, {.tolerance = 1e-7}, {.max_seconds = 120});
    ASSERT_EQ(to_string(again.status), "certified") << again.note;
    EXPECT_TRUE(interval_holds(best.cost, again.cost.value.value(), again.cost.error));
  }
}

class ANetwork : public testing::Test {
 protected:
  Random random{1};
  const Model model = load_model("two-queue", {"link=[0.95,0.5]", "arrival=[0.05,0.05]"});
  const PolicyPtr network = std::make_shared<NetworkPolicy>(
      model, Actor(Network::orthogonal({4, 2, {8}}, 0.1, random), Transform::symlog, 2));
};

TEST_F(ANetwork, AloneIsOnlyEstimatedAndSaysWhy) {
  const Solution solution = solve(model, {network}, {}, {.max_seconds = 120});
  EXPECT_EQ(to_string(solution.status), "estimated");
  EXPECT_FALSE(solution.cost.upper);
  EXPECT_THAT(solution.note, HasSubstr("beyond the box"));
}

TEST_F(ANetwork, UnderAThresholdIsCertifiedAroundItsSimulatedCost) {
  const auto policy = std::make_shared<ThresholdedPolicy>(network, *choose_problem(model, {"optimal", 0.5}).threshold);
  const Solution solution = solve(model, {policy}, {}, {.max_seconds = 120});
  const Estimate sampled = simulate(model, *policy, {.steps = 1'000'000, .seed = 1, .confidence = 0.999}).cost;
  EXPECT_TRUE(is_certified(solution, sampled.value.value(), sampled.upper.value() - *sampled.value));
}

TEST(ManyDimensions, GiveAProvedIntervalThatHoldsTheSimulatedCost) {
  const Model model = continuous(R"toml(cost = "sum(i in 1..6, x[i])"
    state.x = { size = 6, min = 0 }
    event = [{ rate = 0.5, do = "x[1] += 1" },
             { for = "i in 1..5", when = "x[i] > 0", rate = 1, do = "x[i] -= 1; x[i + 1] += 1" },
             { when = "x[6] > 0", rate = 1, do = "x[6] -= 1" }])toml");
  const Solution solution = solved(model, {}, {.tolerance = 100});
  ASSERT_EQ(to_string(solution.status), "certified") << solution.note;
  EXPECT_TRUE(is_backed(solution));
  EXPECT_TRUE(interval_holds(solution.cost, 6));  // Jackson's product form
  EXPECT_TRUE(interval_holds(solution.cost, simulated(model, {"uniform"}, 1'000'000).cost.value.value(), 0.1));
}

TEST(FixedBox, GivesProvedBoundsThatNarrowAsItGrows) {
  const Model model = load_model("two-queue");
  double width = std::numeric_limits<double>::infinity();
  for (const std::vector<Int>& box : {std::vector<Int>{30, 12}, {100, 40}, {200, 80}}) {
    const Solution solution = solved(model, {}, {.box = box});
    ASSERT_EQ(to_string(solution.status), "certified") << solution.note;
    EXPECT_TRUE(is_backed(solution));
    EXPECT_EQ(solution.attempts.back().states, (box[0] + 1) * (box[1] + 1));
    ASSERT_TRUE(interval_holds(solution.cost, 19.3104034, 1e-7));
    const double previous = std::exchange(width, *solution.cost.upper - *solution.cost.lower);
    EXPECT_LT(width, previous);
    EXPECT_EQ(solution.converged, width <= 1e-4 * 19.31);
  }
}

/// One or two queues and a server. Each part is made both as text, for foster, and as code, for truncated_cost().
class RandomQueues {
 public:
  explicit RandomQueues(int seed) : random_(seed), in_slots_(seed % 2 == 0), queues_(seed % 3 == 0 ? 2 : 1) {
    modes_ = pick(0, 2) == 0 ? 2 : 1;
    observed_ = in_slots_ && pick(0, 1) == 0;
    is_stable = pick(0, 9) > 0;
    policy = pick(0, 2) == 0 ? "uniform" : "optimal";
    kind = fmt::format("{}, {} queues, {}{}{}", in_slots_ ? "slots" : "rates", queues_, policy,
                       modes_ > 1 ? ", modes" : "", observed_ ? ", observed" : "");
    weights_ = {pick(1, 3), queues_ == 2 ? pick(1, 3) : 0, pick(0, 4)};
    add_queue(0);
    if (queues_ == 2) add_queue(1);
    if (modes_ > 1) events_.push_back({"1", always, pick(1, 4) / 10.0, "m = 1 - m", [](State& s) { s[2] ^= 1; }});
    if (is_stable && pick(0, 4) == 0) {
      kind += ", reset";
      events_.push_back({"1", always, pick(1, 9) / 1000.0, "x = 0", [](State& s) { s[0] = 0; }, pick(0, 20)});
    }
    add_far_guard();
    sides_ = {guard_ + (queues_ == 1 ? 600 : 70), queues_ == 1 ? 1 : 60, modes_};
  }

  Model model() const {
    std::string text = fmt::format("cost = '{} * x + {} * {} + {} * a + {} * (x >= {})'\nstate.x = {{ min = 0 }}\n",
                                   weights_[0], weights_[1], queues_ == 2 ? "y" : "0", weights_[2], fee_, guard_);
    if (queues_ == 2) text += "state.y = { min = 0 }\n";
    if (modes_ > 1) text += "state.m = { min = 0, max = 1 }\n";
    if (observed_) text += "observe.up = { probabilities = [0.25, 0.75] }\n";
    text += "decision.a = { min = 0, max = 1 }\n";
    for (const Event& event : events_) {
      text += fmt::format("[[event]]\nwhen = '{}'\n{} = {}\ndo = '{}'\ncost = {}\n", event.when,
                          in_slots_ ? "probability" : "rate", event.weight, event.update, event.cost);
    }
    return in_slots_ ? discrete(text) : continuous(text);
  }

  /// By policy iteration with sparse LU, far past the guard. Arrivals lead to the far corner under every policy, so
  /// there is one closed class.
  double truncated_cost() const {
    const int states = sides_[0] * sides_[1] * sides_[2];
    std::vector<Choice> choices;
    for (int k = 0; k < states; ++k) {
      const State s{k % sides_[0], k / sides_[0] % sides_[1], k / sides_[0] / sides_[1]};
      for (int up = observed_ ? 0 : 1; up <= 1; ++up)
        choices.push_back({k, observed_ ? 0.25 + 0.5 * up : 1, {step(s, 0, up), step(s, 1, up)}});
    }
    for (;;) {
      const Eigen::VectorXd solution = evaluate(choices, states);
      const auto value = [&](int k) { return k == 0 ? 0 : solution[k]; };
      bool changed = false;
      for (Choice& choice : choices) {
        std::array<double, 2> q{choice.steps[0].cost, choice.steps[1].cost};
        for (const int a : {0, 1}) {
          for (const auto& [to, weight] : choice.steps[a].jumps) q[a] += weight * (value(to) - value(choice.state));
        }
        if (std::abs(q[0] - q[1]) < 1e-7) continue;
        const double better = q[1] < q[0] ? 1 : 0;
        changed |= std::exchange(choice.second, better) != better;
      }
      if (!changed || policy == "uniform") return solution[0];
    }
  }

  bool is_stable = true;  // under `policy`, by construction
  std::string policy, kind;

 private:
  using State = std::array<int, 3>;  // x, y, m
  struct Event {
    std::string when;
    std::function<bool(const State&, int a, int up)> holds;
    double weight = 0;
    std::string update;
    std::function<void(State&)> apply;
    int cost = 0;
  };
  struct Step {
    double cost = 0;
    std::vector<std::pair<int, double>> jumps;
  };
  struct Choice {
    int state = 0;
    double chance = 1;  // of the observation
    std::array<Step, 2> steps;
    double second = 0.5;  // the probability of a = 1
  };

  static bool always(const State& /*s*/, int /*a*/, int /*up*/) { return true; }
  int pick(int least, int most) { return least + int(random_() % (most - least + 1)); }

  /// The server takes x if a = 1, and else y or a rest. It needs mode 0 for x, and the observation for either.
  void add_queue(int i) {
    const std::string name = i == 0 ? "x" : "y";
    const double service = pick(4, 8) / 10.0;
    const bool needs_mode = i == 0 && modes_ > 1;
    events_.push_back(
        {fmt::format("{} > 0 and a == {}{}{}", name, 1 - i, needs_mode ? " and m == 0" : "",
                     observed_ ? " and up" : ""),
         [=](const State& s, int a, int up) { return s[i] > 0 && a == 1 - i && up == 1 && (!needs_mode || s[2] == 0); },
         service, name + " -= 1", [i](State& s) { --s[i]; }});
    const int batch = pick(1, queues_ == 1 ? 4 : 2);
    if (batch > 1 && !kind.ends_with("batches")) kind += ", batches";
    // The uniform policy offers half of the capacity.
    const double capacity = service * (needs_mode ? 0.5 : 1) * (observed_ ? 0.75 : 1);
    const double load = is_stable || i == 1 ? pick(10, queues_ == 1 ? 45 : 25) / 100.0 : 1.2;
    events_.push_back({"1", always, std::round(1000 * load * capacity / batch) / 1000,
                       fmt::format("{} += {}", name, batch), [=](State& s) { s[i] += batch; }});
  }

  /// Each kind drives x out to the guard, so that a solver which stops short of it is wrong.
  void add_far_guard() {
    const int choice = pick(0, 3);
    if (choice == 0) return;
    const int guard = guard_ = queues_ == 1 ? pick(20, 400) : pick(20, 40);
    if (choice == 1) {
      kind += ", reserve";
      Event& service = events_.front();
      service.when += fmt::format(" and x > {}", guard);
      service.holds = [guard, rest = service.holds](const State& s, int a, int up) {
        return s[0] > guard && rest(s, a, up);
      };
      return;
    }
    kind += choice == 2 ? ", rush" : ", rush and fee";
    events_.push_back({fmt::format("x < {}", guard), [guard](const State& s, int, int) { return s[0] < guard; }, 0.95,
                       "x += 1", [](State& s) { ++s[0]; }});
    if (choice == 3) fee_ = pick(-20, 20);
  }

  int index(const State& s) const {
    return std::min(s[0], sides_[0] - 1) + sides_[0] * (std::min(s[1], sides_[1] - 1) + sides_[1] * s[2]);
  }

  Step step(const State& from, int a, int up) const {
    Step result{double(weights_[0] * from[0] + weights_[1] * from[1] + weights_[2] * a + fee_ * (from[0] >= guard_))};
    // In a slot each event acts on the law that those before it left; in continuous time all act on `from`.
    std::vector<std::pair<State, double>> law{{from, 1}};
    for (const Event& event : events_) {
      for (std::size_t k = 0, count = in_slots_ ? law.size() : 1; k < count; ++k) {
        auto [state, weight] = law[k];
        if (!event.holds(state, a, up)) continue;
        if (in_slots_) law[k].second *= 1 - event.weight;
        event.apply(state);
        law.emplace_back(state, weight * event.weight);
        result.cost += weight * event.weight * event.cost;
      }
    }
    result.jumps.reserve(law.size());
    for (const auto& [state, weight] : law) result.jumps.emplace_back(index(state), weight);
    return result;
  }

  /// Solves cost + drift of h = gain, with h(0) = 0 and the gain in its place.
  static Eigen::VectorXd evaluate(const std::vector<Choice>& choices, int states) {
    std::vector<Eigen::Triplet<double>> entries;
    Eigen::VectorXd costs = Eigen::VectorXd::Zero(states);
    for (const Choice& choice : choices) {
      entries.emplace_back(choice.state, 0, choice.chance);
      for (const int a : {0, 1}) {
        const double share = choice.chance * (a == 1 ? choice.second : 1 - choice.second);
        if (share == 0) continue;
        costs[choice.state] += share * choice.steps[a].cost;
        for (const auto& [to, weight] : choice.steps[a].jumps) {
          if (to != 0) entries.emplace_back(choice.state, to, -share * weight);
          if (choice.state != 0) entries.emplace_back(choice.state, choice.state, share * weight);
        }
      }
    }
    Eigen::SparseMatrix<double> matrix(states, states);
    matrix.setFromTriplets(entries.begin(), entries.end());
    return Eigen::SparseLU<Eigen::SparseMatrix<double>>(matrix).solve(costs);
  }

  Random random_;
  bool in_slots_, observed_ = false;
  int queues_, modes_ = 1, guard_ = 0, fee_ = 0;
  std::array<int, 3> weights_{};  // of x, y and a in the cost
  State sides_{};
  std::vector<Event> events_;
};

void expect_sound_and_mostly_certified(int models) {
  int stable = 0;
  std::vector<std::string> left;
  for (int seed = 0; seed < models; ++seed) {
    const RandomQueues random(seed);
    const Model model = random.model();
    SCOPED_TRACE(fmt::format("seed {}, {}\n{}", seed, random.kind, model.source.text));
    const Solution solution = solved(model, {random.policy}, {}, 5);
    if (!random.is_stable) {
      EXPECT_FALSE(solution.cost.upper || solution.cost.value);
      continue;
    }
    ++stable;
    EXPECT_NE(solution.status, Status::unstable);
    const double cost = random.truncated_cost();
    const double slack = 1e-7 * std::max(1.0, std::abs(cost));
    EXPECT_LE(solution.cost.lower.value_or(cost), cost + slack);
    EXPECT_GE(solution.cost.upper.value_or(cost), cost - slack);
    if (solution.status != Status::certified || !solution.converged)
      left.push_back(
          fmt::format("seed {} ({}) is {}: {}\n", seed, random.kind, to_string(solution.status), solution.note));
  }
  fmt::print("{} of {} stable models are certified\n{}", stable - std::ssize(left), stable, fmt::join(left, ""));
  EXPECT_LE(5 * std::ssize(left), stable);
}

TEST(RandomQueues, HaveTheCostOfAFarLargerTruncationInsideTheirBounds) { expect_sound_and_mostly_certified(60); }

/// Takes minutes. Run it with --gtest_also_run_disabled_tests.
TEST(RandomQueues, DISABLED_HaveItInsideTheirBoundsOnTenTimesAsMany) { expect_sound_and_mostly_certified(600); }

}  // namespace
}  // namespace foster
