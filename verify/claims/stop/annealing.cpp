#include <fmt/format.h>

#include "verify/claims/experiment.hpp"

namespace foster {
namespace {

Experiment design_annealing(const Trial& trial) {
  const Arm linear = Arm::stop_l().with("STOP-L", {{"cost", "plain"}, {"anneal", "yes"}});
  const Arm quadratic = Arm::stop_q();
  const auto at_once = [](const Arm& arm) { return arm.with(arm.label + " with no annealing", {{"anneal", "no"}}); };
  Experiment experiment{.pictures = {{"With and without annealing, on the raw cost.",
                                      {linear, at_once(linear), quadratic, at_once(quadratic)}}}};
  experiment.expect_beats(linear, at_once(linear));
  experiment.expect_settles(at_once(quadratic));
  for (const Arm& arm : {linear, quadratic}) {
    std::vector<Arm> grid;
    for (const std::string warmup : {"1e6", "2e6", "3e6"}) {
      std::vector<Arm> row;
      for (const std::string beta : {"1e-4", "1e-5", "1e-6"})
        row.push_back(
            arm.with(fmt::format("{} from {} at {}", arm.label, warmup, beta), {{"warmup", warmup}, {"beta", beta}}));
      grid.insert(grid.end(), row.begin(), row.end());
      if (trial.settings.grid)
        experiment.pictures.push_back({fmt::format("{}, with a warm-up of {} steps.", arm.label, warmup), row});
    }
    if (!trial.settings.grid)
      experiment.pictures.push_back(
          {arm.label + ", on the earliest and the latest schedule.", {grid.front(), grid.back()}});
    experiment.expect_beats(grid.back(), grid.front());
  }
  return experiment;
}

}  // namespace

extern const Claim stop_annealing = experiment_claim<design_annealing>(
    "stop.annealing",
    "Bringing the true cost in gradually helps STOP-L, STOP-Q does without it, and later and slower is better.",
    "On the raw cost, annealed STOP-L must beat STOP-L with no annealing, and STOP-Q with none must settle. For each, "
    "the latest and slowest schedule of the paper's grid must beat the earliest and fastest; no schedule is chosen "
    "from the runs.",
    {"grid"});

}  // namespace foster
