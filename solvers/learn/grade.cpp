#include "solvers/learn/grade.hpp"

#include "lib/sim/simulate.hpp"
#include "solvers/solve.hpp"

namespace foster {
Grade grade_by_simulation(const Model& model, Policy& policy, const GradeOptions& options, const Budget& budget) try {
  Budget longer = budget;
  longer.max_seconds = std::max(budget.max_seconds, budget.seconds() + 0.5);
  const Simulation run = simulate(model, policy, {options.steps, ~options.seed}, longer);
  if (run.steps < options.steps) return {};
  return {.cost = run.cost, .growth = run.growth, .diverges = !run.cost.value};
} catch (const OutOfBudget&) {
  return {};
}

Grade grade_policy(const Model& model, const PolicyPtr& policy, const GradeOptions& options, const Budget& budget) {
  const Grade simulated = grade_by_simulation(model, *policy, options, budget);
  if (!simulated.cost.value || budget.expired() || has_many_dimensions(model)) return simulated;
  const double ceiling = 10 * std::max(1.0, std::abs(*simulated.cost.value));
  const Solution solution = solve(model, {policy}, {.tolerance = options.tolerance, .ceiling = ceiling},
                                  budget.at_most(options.solving_seconds));
  if (solution.cost.value) return {solution.cost, true, solution.cost.error, simulated.growth};
  const bool has_trap =
      solution.status == Status::unstable || (!solution.attempts.empty() && solution.attempts.back().cost > ceiling);
  return has_trap ? Grade{.growth = simulated.growth, .diverges = true} : simulated;
}

}  // namespace foster
