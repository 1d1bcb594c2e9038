#include "lib/sim/simulate.hpp"

#include <bit>

#include "lib/model/fault.hpp"
#include "lib/sim/batch_means.hpp"
#include "lib/sim/model_environment.hpp"

namespace foster {

Simulation simulate(const Model& model, Policy& policy, const SimulateOptions& options, const Budget& budget) {
  if (options.steps < 1) throw InputError("steps must be at least 1, not {}", options.steps);
  // Each step takes a time in proportion to the actions.
  const std::int64_t between_looks = std::bit_floor(unsigned(1 + 8192 / model.action_count())) - 1;
  const PulseScope scope(budget);
  const double started = budget.seconds();
  ModelEnvironment environment(model, options.seed);
  Random random(options.seed, 1);
  BatchMeans batches(options.steps);
  std::vector<double> probabilities(model.action_count());
  std::int64_t step = 0;
  for (; step < options.steps; ++step) {
    if ((step & between_looks) == between_looks && step > 0) {
      if (budget.expired()) break;
      budget.progress(fmt::format("simulating, {}%", 100 * step / options.steps));
    }
    try {
      policy.probabilities(environment.situation(), probabilities);
    } catch (const Fault& fault) {
      throw fault.at(model, environment.situation());
    } catch (const OutOfBudget&) {
      if (step == 0 || !budget.expired()) throw;
      break;
    }
    const auto [cost, elapsed] = environment.follow(probabilities, random);
    batches.add(cost, elapsed);
  }
  return {batches.cost(options.confidence), batches.growth(options.confidence), batches.profile(), step,
          budget.seconds() - started};
}

}  // namespace foster
