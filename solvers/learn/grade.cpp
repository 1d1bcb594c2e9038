#include "solvers/learn/grade.hpp"

#include "lib/sim/simulate.hpp"
#include "solvers/solve.hpp"

namespace foster {
namespace {

constexpr std::int64_t simulated_steps = 500'000;
constexpr double solving_seconds = 10;

}  // namespace

Grade grade_policy(const Model& model, const PolicyPtr& policy, std::uint64_t seed, const Budget& budget) {
  Budget own{.max_bytes = budget.max_bytes, .on_progress = budget.on_progress};
  const Simulation run = simulate(model, *policy, {simulated_steps, ~seed}, own);
  if (!run.cost.value || budget.expired()) return {run.cost};
  own.max_seconds = own.seconds() + std::min(solving_seconds, budget.max_seconds - budget.seconds());
  const Solution solution = solve(model, {policy}, {}, own);
  return solution.cost.value ? Grade{solution.cost, true, solution.cost.error} : Grade{run.cost};
}

}  // namespace foster
