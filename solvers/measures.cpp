#include "solvers/measures.hpp"

#include "lib/model/other_costs.hpp"

namespace foster {

Measure::Measure(const Model& model, const std::string& text)
    : model_(&model), paying_(with_only_cost(model, text, "--measure")) {}

Solution Measure::mean(const Problem& problem, const Solution& solved, double tolerance, const Budget& budget) const {
  const auto under = [&](const Solution& solution, const Budget& share) {
    const PolicyPtr policy = found_policy(solution, problem);
    return solve(
        paying_, {policy},
        {.tolerance = tolerance, .proves = solution.status == Status::certified, .covers = policy->conduct().exempt},
        share);
  };
  const bool is_settled = problem.policy || model_->action_count() == 1;
  Solution first = under(solved, is_settled ? budget : budget.share(0.4));
  if (is_settled || !first.truncation) return first;

  // A policy whose cost is within the tolerance may be far from the best where a rare event happens.
  const Solution closer =
      solve(*model_, problem, {.tolerance = tolerance / 100, .tables = true, .covers = first.truncation->space().box()},
            budget.share(0.5));
  if (!closer.cost.value || !closer.best_policy) return first;
  Solution second = under(closer, budget);
  return second.cost.value || !first.cost.value ? second : first;
}

}  // namespace foster
