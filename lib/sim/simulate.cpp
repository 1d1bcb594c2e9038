#include "lib/sim/simulate.hpp"

#include "lib/model/fault.hpp"
#include "lib/sim/batch_means.hpp"
#include "lib/sim/model_environment.hpp"

namespace foster {

Simulation simulate(const Model& model, Policy& policy, const SimulateOptions& options, const Budget& budget) {
  if (options.steps < 1) throw InputError("steps must be at least 1, not {}", options.steps);
  constexpr std::int64_t steps_between_looks = 1 << 12;
  const double started = budget.seconds();
  ModelEnvironment environment(model, options.seed);
  Random random(options.seed, 1);
  BatchMeans batches(options.steps);
  std::vector<double> probabilities(model.action_count());
  std::int64_t step = 0;
  for (; step < options.steps; ++step) {
    if (step % steps_between_looks == steps_between_looks - 1) {
      if (budget.expired()) break;
      budget.progress(fmt::format("simulating, {}%", 100 * step / options.steps));
    }
    try {
      policy.probabilities(environment.situation(), probabilities);
    } catch (const Fault& fault) {
      throw fault.at(model, environment.situation());
    }
    const auto [cost, elapsed] = environment.follow(probabilities, random);
    batches.add(cost, elapsed);
  }
  return {batches.cost(options.confidence), batches.growth(options.confidence), batches.profile(), step,
          budget.seconds() - started};
}

}  // namespace foster
