#include "solvers/learn/npg.hpp"

#include <cmath>

#include "lib/sim/simulate.hpp"
#include "solvers/learn/grade.hpp"
#include "solvers/learn/npg_truth.hpp"
#include "solvers/solve.hpp"

namespace foster {
namespace {

constexpr std::int64_t fewest_steps = 100;  // for each policy

/// Without this, the box would grow in search of a finite cost until the memory ran out.
void require_stable_start(const Model& model, const NpgOptions& options, const Budget& budget) {
  if (options.initial.threshold || options.initial.given || options.initial.name != "uniform" || !options.box.empty())
    return;
  if (solve(model, choose_problem(model, options.initial), {.tolerance = 0.1}, budget.at_most(1)).status ==
      Status::unstable)
    throw InputError("NPG starts from the uniform policy, whose cost here is infinite; try --threshold 0.1");
}

std::unique_ptr<Critic> make_critic(const NpgOptions& options, const Task& task, std::optional<NpgTruth>& truth) {
  if (options.critic == CriticKind::exact)
    return std::make_unique<ExactCritic>(truth->best(), truth->series(), task, options.error);
  if (task.steps < fewest_steps)
    throw InputError("{} iterations need at least {} steps", options.iterations, fewest_steps * options.iterations);
  return options.critic == CriticKind::td       ? make_td_critic(task)
         : options.critic == CriticKind::linear ? make_linear_critic(task)
                                                : make_neural_critic(task);
}

}  // namespace

NpgResult learn_npg(const Model& model, const NpgOptions& options, const Budget& budget) {
  if (options.iterations < 1) throw InputError("iterations must be at least 1, not {}", options.iterations);
  const PulseScope scope(budget);
  const double started = budget.seconds();
  require_stable_start(model, options, budget);
  const Problem in_class =
      choose_problem(model, {"optimal", options.initial.threshold, options.initial.fallback}, budget);
  Task task{.model = model,
            .first = choose_policy(model, {.name = options.initial.name, .given = options.initial.given}, budget),
            .threshold = in_class.threshold,
            .scale = {options.scale == StepScale::linear ? 1 : 2},
            .steps = options.critic == CriticKind::exact ? 0 : options.samples / options.iterations,
            .seed = options.seed,
            .budget = budget};
  const bool scale_needs_box = options.scale == StepScale::constant || options.scale == StepScale::theorem;
  NpgResult result;
  std::optional<NpgTruth> truth;
  try {
    truth.emplace(model, options, in_class, task.first, budget);
  } catch (const OutOfBudget& error) {
    if (options.critic == CriticKind::exact || scale_needs_box || !options.box.empty()) throw;
    result.note = error.what();
  }
  if (scale_needs_box) task.scale = truth->scale();

  const std::unique_ptr<Critic> critic = make_critic(options, task, truth);
  bool is_halfway = false;  // through an iteration, so that the policy is newer than the last cost
  const double step = std::sqrt(8 * std::log(model.action_count()) / options.iterations);
  for (int k = 1; k <= options.iterations && (k == 1 || !budget.expired()); ++k) try {
      budget.progress(fmt::format("iteration {} of {}", k, options.iterations));
      const double before = budget.seconds();
      if (k > 1) critic->descend(step);
      const double seen = critic->evaluate();
      result.critic_seconds += budget.seconds() - before;
      result.samples += task.steps;
      result.costs.push_back(truth ? truth->record(*critic, task.scale) : seen);
      result.paid.push_back(seen);
    } catch (const OutOfBudget&) {
      if (k == 1 || !budget.expired()) throw;
      is_halfway = true;
      break;
    }

  result.policy = thresholded(critic->inner(), in_class.threshold);
  if (truth) result.truth = truth->finish(result.costs);
  if (truth && !is_halfway) result.cost = {result.costs.back()};
  if (!truth)
    result.cost =
        grade_by_simulation(model, *result.policy,
                            {.seed = options.seed, .steps = std::max<std::int64_t>(result.samples, 200'000)}, budget)
            .cost;
  result.seconds = budget.seconds() - started;
  return result;
}

}  // namespace foster
