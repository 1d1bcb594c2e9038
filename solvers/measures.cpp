#include "solvers/measures.hpp"

#include "lib/model/other_costs.hpp"

namespace foster {

Measure::Measure(const Model& model, const std::string& text)
    : model_(&model), paying_(with_only_cost(model, text, "--measure")) {}

Solution Measure::mean(const Problem& problem, const Solution& solved, double tolerance, const Budget& budget) const {
  const auto under = [&](const Solution& solution, SolveOptions options, const Budget& share) {
    const PolicyPtr policy = found_policy(solution, problem);
    options.proves &= solution.status == Status::certified;
    options.covers = policy->conduct().exempt;
    return solve(paying_, {policy}, options, share);
  };
  if (problem.policy || model_->action_count() == 1) return under(solved, {tolerance}, budget);

  // A policy whose cost is within the tolerance may be far from the best where a rare event happens.
  const Solution rough = under(solved, {.tolerance = 0.01, .proves = false}, budget.share(0.3));
  const Box box = rough.truncation ? rough.truncation->space().box() : Box();
  const Solution closer =
      solve(*model_, problem, {.tolerance = tolerance / 100, .tables = true, .covers = box}, budget.share(0.5));
  return under(closer.cost.value ? closer : solved, {tolerance}, budget);
}

}  // namespace foster
