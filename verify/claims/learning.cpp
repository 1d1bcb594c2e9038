#include "verify/claims/learning.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "lib/base/format.hpp"
#include "lib/sim/simulate.hpp"
#include "solvers/learn/harness.hpp"
#include "solvers/learn/ppo.hpp"
#include "solvers/learn/ppo_settings.hpp"
#include "verify/claims/assumptions.hpp"
#include "verify/claims/measured.hpp"
#include "verify/parallel.hpp"

namespace foster {
namespace {

constexpr int parts = 20;

LearningRun run_once(const Trial& trial, const PpoOptions& options) {
  const std::string description =
      fmt::format("foster {}\n{}\n{}", FOSTER_VERSION, identity_of(trial.model), describe(options));
  if (const std::optional<std::string> kept = trial.store.find(description)) {
    const nlohmann::json json = nlohmann::json::parse(*kept);
    return {json.at("costs"), {json.at("growth").at(0), json.at("growth").at(1), json.at("growth").at(2)}};
  }
  trial.budget.check_time();
  HarnessedEnvironment environment(trial.model, options);
  const PpoResult result =
      learn_ppo(environment, options, trial.budget, {trial.store.unfinished(description), description});
  if (result.out_of_budget) trial.budget.check_time();
  LearningRun run{result.cost.profile(parts), result.cost.growth()};
  const auto& [value, lower, upper] = run.growth;
  if (lower && std::isfinite(*lower) && std::isfinite(*upper))
    trial.store.keep(description, nlohmann::json{{"costs", run.costs}, {"growth", {*value, *lower, *upper}}}.dump());
  return run;
}

}  // namespace

Arm Arm::with(std::string new_label, const std::map<std::string, std::string>& more) const {
  Arm arm{std::move(new_label), stop, more};
  arm.settings.insert(settings.begin(), settings.end());
  return arm;
}

Arm Arm::as_in_later_code(const Model& model) const {
  Arm arm = with(label + ", later settings", {{"rollout", "200"},
                                              {"minibatch", "50"},
                                              {"centre", "no"},
                                              {"adam-beta2", "0.9"},
                                              {"cost-scale", fmt::format("{}", 1 / double(model.x_slots().size()))}});
  // That code does not anneal, but an arm that is about the schedule keeps its own.
  if (!settings.contains("warmup")) arm.settings.emplace("anneal", "no");
  return arm;
}

PpoOptions Arm::options() const { return with_settings(stop ? PpoOptions::stop() : PpoOptions::plain(), settings); }

double LearningRun::last_fifth() const {
  const std::ptrdiff_t count = std::ssize(costs) / 5;
  return std::accumulate(costs.end() - count, costs.end(), 0.0) / double(count);
}

LearningRuns run_arm(const Trial& trial, const Arm& arm, int seeds) {
  LearningRuns runs(seeds);
  for_each_in_parallel(runs.size(), [&](std::size_t k) {
    PpoOptions options = arm.options();
    options.steps = trial.settings.steps;
    options.seed = trial.settings.seed + k;
    runs[k] = run_once(trial, options);
  });
  return runs;
}

void Yardstick::add_levels(Plot& plot, std::int64_t steps) const {
  if (maxweight) plot.series.push_back(level("MaxWeight", *maxweight, 0, double(steps) / 1000));
  plot.series.push_back(level(name, cost, 0, double(steps) / 1000));
}

Yardstick find_yardstick(const Trial& trial) {
  require_decisions(trial.model);
  require_unbounded_state(trial.model);
  const Survey survey = survey_model(trial.model, trial.solver_budget());
  require_bounded_increments(survey);
  require_linear_cost(survey);
  if (!survey.cost_nonnegative) throw AssumptionFails("the cost can be negative, so it is not like a norm");

  const MeasuredCost optimum = measure_cost(trial, "optimal", {.tolerance = 1e-3});
  if (optimum.status == Status::unstable) throw AssumptionFails("the model cannot be stabilised");
  if (!optimum.box.empty() && optimum.is_finite())
    return {"optimum", *optimum.cost.value, measure_cost(trial, "maxweight", {.tolerance = 1e-3}).cost.value};
  if (optimum.box.empty()) {
    Rule maxweight(trial.model, "maxweight");
    const Simulation run = simulate(trial.model, maxweight, {trial.settings.steps, trial.settings.seed}, trial.budget);
    if (optimum.is_finite()) return {"optimum", *optimum.cost.value, run.cost.value};
    if (run.cost.value) return {"MaxWeight, simulated", *run.cost.value};
  }
  throw OutOfBudget(fmt::format("the model is not known to be stabilisable ({})", optimum.note));
}

std::string last_fifths(const LearningRuns& runs) {
  std::vector<std::string> costs;
  for (const LearningRun& run : runs) costs.push_back(format_known(run.last_fifth(), std::abs(run.last_fifth()) / 100));
  return fmt::format("{}", fmt::join(costs, "; "));
}

Series learning_curve(const std::string& label, const LearningRuns& runs, std::int64_t steps) {
  Series series = cost_over_time(label, runs.front().costs, steps);
  for (std::size_t k = 0; runs.size() > 1 && k < series.y.size(); ++k) {
    std::vector<double> logarithms;
    for (const LearningRun& run : runs) logarithms.push_back(std::log(run.costs[k]));
    const Estimate mean = mean_interval(logarithms);
    series.y[k] = std::exp(*mean.value);
    series.lower.push_back(std::exp(*mean.lower));
    series.upper.push_back(std::exp(*mean.upper));
  }
  return series;
}

}  // namespace foster
