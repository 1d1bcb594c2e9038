#include "solvers/learn/critics/trajectory.hpp"

#include <algorithm>

#include "lib/model/fault.hpp"

namespace foster {

void ActionRecord::add_result(int target, double rate) {
  auto result = std::ranges::find(results, target, &Result::target);
  if (result == results.end()) result = results.insert(result, {target});
  result->rate += rate;
}

Stretch Trajectory::follow(const PolicyPtr& inner) {
  const Model& model = task_.model;
  const std::size_t actions = model.action_count();
  const PolicyPtr policy = thresholded(inner, task_.threshold);
  Stretch stretch{PointNumbers(model.situation_size())};
  Vector& probabilities = stretch.probabilities;
  const auto look = [&] {
    const std::size_t number = stretch.situations.add(environment_.situation());
    if (number * actions < probabilities.size()) return number;
    probabilities.resize((number + 1) * actions);
    stretch.trials.resize(probabilities.size());
    if (number % 4096 == 0) task_.budget.check_memory(double(number) * (200 + 100 * double(actions)));
    try {
      policy->probabilities(environment_.situation(), std::span(probabilities).last(actions));
    } catch (const Fault& fault) {
      throw fault.at(model, environment_.situation());
    }
    return number;
  };
  double time = 0;
  std::size_t here = look();
  for (std::int64_t step = 0; step < task_.steps; ++step) {
    if (step % 16 == 0) pulse(int(actions));
    const int action = random_.pick(std::span<const double>(probabilities).subspan(here * actions, actions));
    const auto [cost, elapsed] = environment_.step(action);
    const std::size_t next = look();
    ActionRecord& trial = stretch.trials[std::exchange(here, next) * actions + action];
    trial.count += 1;
    trial.cost += cost / elapsed;
    trial.add_result(int(next), 1 / elapsed);
    stretch.mean_cost += cost;
    time += elapsed;
  }
  stretch.mean_cost /= time;
  return stretch;
}

}  // namespace foster
