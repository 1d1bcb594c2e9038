#include "lib/sim/evaluator.hpp"

#include "lib/base/random.hpp"
#include "lib/model/evaluate.hpp"
#include "lib/model/fault.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

/// The value, or the fault's message.
template <class Evaluate>
std::string outcome(Evaluate evaluate) try {
  return std::to_string(evaluate());
} catch (const Fault& fault) {
  return fault.what();
}

TEST(QuickEvaluation, NoticesThatLargeTermsCancel) {
  const Model model = discrete(R"toml(cost = "if(0.1 * x - 0.1 * y >= 0.1, 1, 0)"
    state = { x = { min = 0 }, y = { min = 0 } })toml");
  for (Int x = 1'000'000'000; x < 1'000'000'020; ++x)
    EXPECT_EQ(evaluate_quickly(model.graph, model.cost.node, Point{x, x - 1}), 1) << x;
}

TEST(Evaluator, GivesTheValuesAndFaultsOfPlainEvaluation) {
  for (const std::string text : {"3 * (x[1] - 2 * x[2]) + d * x[1] - 7", "x[d]", "x[d + m]", "if(d, x[1], 1 / x[2])",
                                 "log(x[1]) + 1 / d", "0.3 * x[1] == 0.1 * d * x[2]", "10^(200 * d)"}) {
    for (const int top : {3, 99'999}) {  // the second has too many actions to fold
      const Model model =
          discrete("cost = '" + text + "'\nstate.x = { size = 2 }\nstate.m = { min = 0, max = 1 }\n" +
                   "decision.d = { min = 0, max = " + std::to_string(top) + " }\n[[event]]\ndo = 'm = 0'");
      Evaluator evaluator(model);
      Random random(1);
      Point slots(model.slot_count());
      for (int trial = 0; trial < 1000; ++trial) {
        for (int i = 0; i < 2; ++i) slots[i] = Int(random() % 9) - 4;
        slots[2] = Int(random() % 2);
        evaluator.set_action(int(random() % 4), slots);
        const auto plainly = [&] { return evaluate_quickly(model.graph, model.cost.node, slots); };
        ASSERT_EQ(outcome([&] { return evaluator.value(model.cost, slots) + 0.0; }),
                  outcome([&] { return located(model.cost, plainly) + 0.0; }))
            << text << " at " << model.describe(slots);
      }
    }
  }
}

}  // namespace
}  // namespace foster
