// Rewritings of a model whose effect on the answer is known, and faults that other solvers are known for.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "lib/base/random.hpp"
#include "lib/learned/file.hpp"
#include "solvers/solve.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

/// A server that chooses between two queues, and may pass a job of the first to the second.
class Rewriting : public testing::TestWithParam<int> {
 protected:
  struct Move {
    std::string guard, updates;
    int rate = 0, price = 0;
  };
  struct Form {
    std::string a = "a", b = "b";
    int speed = 1, constant = 0;
    bool in_slots = false;
  };

  Rewriting() {
    Random random(GetParam());
    const auto draw = [&](int least, int most) { return least + int(random() % (most - least + 1)); };
    holding = draw(1, 4);
    moves = {{"1", "A += 1", draw(1, 3)},
             {"1", "B += 1", draw(1, 3)},
             {"A > 0 and first", "A -= 1", draw(9, 14), draw(-2, 2)},
             {"A > 0 and first", "A -= 1; B += 1", draw(0, 2)},
             {"B > 0 and not first", "B -= 1", draw(9, 14), draw(-2, 2)}};
  }

  Solution answer(const Form& form) const {
    std::vector<std::string> events;
    for (const auto& [guard, updates, rate, price] : moves) {
      // Uniformised at the rate 50, a slot is 1/50 of a unit of time.
      events.push_back(
          form.in_slots
              ? fmt::format("probability = '{} / 50 * ({})', cost = {}, do = '{}'", rate, guard, 50 * price, updates)
              : fmt::format("when = '{}', rate = {}, cost = {}, do = '{}'", guard, rate * form.speed, price, updates));
    }
    const std::string list = fmt::format("[{{ {} }}]", fmt::join(events, " }, { "));
    std::string text = fmt::format(
        "cost = '{} * ({} * A + B) + {}'\nstate.A.min = 0\nstate.B.min = 0\n"
        "decision.first = {{ min = 0, max = 1 }}\nevent = {}",
        form.speed, holding, form.constant, form.in_slots ? "[{ outcomes = " + list + " }]" : list);
    boost::replace_all(text, "A", form.a);
    boost::replace_all(text, "B", form.b);
    return solved(model = form.in_slots ? discrete(text) : continuous(text), {}, {1e-6, {{2, 1}}});
  }

  /// The cost, and the relative value of one state.
  std::pair<double, double> figures(const Form& form) const {
    const Solution solution = answer(form);
    EXPECT_EQ(solution.status, Status::certified) << solution.note << model.source.text;
    return {solution.cost.value.value(), solution.at.at(0).value.value()};
  }

  void expect_figures(const Form& form, double cost, double value) const {
    const auto [own_cost, own_value] = figures(form);
    EXPECT_TRUE(is_near(own_cost, cost, 1e-5)) << model.source.text;
    EXPECT_TRUE(is_near(own_value, value, 1e-4)) << model.source.text;
  }

  int holding = 0;
  std::vector<Move> moves;
  mutable Model model;
};

TEST_P(Rewriting, ChangesTheAnswerAsTheorySays) {
  const auto [cost, value] = figures({});
  expect_figures({.a = "zebra", .b = "a_1"}, cost, value);
  expect_figures({.speed = 7}, 7 * cost, value);
  expect_figures({.constant = -3}, cost - 3, value);
  expect_figures({.in_slots = true}, cost, 50 * value);
  moves.push_back(moves[2]);
  moves[2].rate -= moves.back().rate = 4;
  expect_figures({}, cost, value);
}

TEST_P(Rewriting, TheSavedPolicyAndEveryMethodAgreeWithTheProvedCost) {
  const Solution best = answer({});
  const double cost = best.cost.value.value();
  const PolicyPtr saved = load_policy(model, {"policy.json", save_policy(model, *found_policy(best, {}))});
  EXPECT_TRUE(has_cost(solve(model, {saved}, {1e-6}), cost, 1e-5));
  EXPECT_TRUE(has_cost(estimate(model, {}, {1e-6}, {}), cost, 1e-5));
  EXPECT_TRUE(interval_holds(simulate(model, *saved, {.steps = 300'000, .confidence = 0.9999}).cost, cost));
}

INSTANTIATE_TEST_SUITE_P(Seeds, Rewriting, testing::Range(1, 5));

TEST(StiffChain, IsNotTakenForSettledWhileItsSlowModeHasNotMoved) {
  // For a billion slots the cost looks like that of the first mode alone, which is 1/2.
  const Model model = discrete(R"toml(cost = "x + 100 * mode"
    state = { x = { min = 0, max = 1 }, mode = { min = 0, max = 1 } }
    event = [{ probability = 0.5, do = "x = 1 - x" }, { probability = "1e-9 * (1 + 2 * mode)", do = "mode = 1 - mode" }])toml");
  EXPECT_TRUE(has_cost(solved(model), 25.5));
}

}  // namespace
}  // namespace foster
