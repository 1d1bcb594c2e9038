#include "verify/claims/stop_stabilises.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/base/format.hpp"
#include "lib/policy/rule.hpp"
#include "lib/sim/model_environment.hpp"
#include "lib/sim/simulate.hpp"
#include "solvers/learn/ppo.hpp"
#include "verify/claims/assumptions.hpp"
#include "verify/claims/measured.hpp"
#include "verify/parallel.hpp"

namespace foster {
namespace {

using Learner = StabilityEvidence::Learner;
using Trajectory = StabilityEvidence::Trajectory;

double last_fifth(const Trajectory& run) { return (run.tenths.end()[-2] + run.tenths.back()) / 2; }

/// A critical queue grows too slowly for a trend to show, so a settled run must also be low.
double ceiling(const StabilityEvidence& evidence) { return 10 * std::max(1.0, evidence.reference); }

bool settles(const StabilityEvidence& evidence, const Trajectory& run) {
  return last_fifth(run) <= ceiling(evidence) && !(run.growth.lower > 0.0);
}

bool diverges(const StabilityEvidence& evidence, const Trajectory& run) {
  return last_fifth(run) > ceiling(evidence) && run.growth.lower > 0.0;
}

/// Whether these runs are enough, and long enough, to count against the claim.
bool all_fail(const StabilityEvidence& evidence, const std::vector<Trajectory>& runs) {
  return evidence.final_weight >= 0.5 && runs.size() >= 3 &&
         std::ranges::all_of(runs, [&](const Trajectory& run) { return diverges(evidence, run); });
}

PpoOptions paper_options(const std::string& learner) {
  PpoOptions options = PpoOptions::stop();
  if (learner == "STOP-L") {
    options.shaping.potential = Potential::cost;
    options.shaping.form = CostForm::reciprocal;
  }
  return options;
}

/// As in the authors' public code, which goes with a later version of the paper.
PpoOptions later_options(const std::string& learner, const Model& model) {
  PpoOptions options = paper_options(learner);
  options.rollout = 200;
  options.minibatch = 50;
  options.centre_advantages = false;
  options.adam.beta2 = 0.9;
  options.shaping.anneal = false;
  options.shaping.scale = 1 / double(model.x_slots().size());
  return options;
}

std::vector<Trajectory> learn(const Trial& trial, const PpoOptions& method, int seeds) {
  std::vector<Trajectory> runs(seeds);
  for_each_in_parallel(runs.size(), [&](std::size_t k) {
    PpoOptions options = method;
    options.steps = trial.settings.steps;
    options.seed = trial.settings.seed + k;
    ModelEnvironment environment(trial.model, options.seed);
    const PpoResult result = learn_ppo(environment, options, trial.budget);
    trial.budget.check_time();
    runs[k] = {result.cost.profile(10), result.cost.growth()};
  });
  return runs;
}

/// The optimum; or where no box fits, MaxWeight's simulated cost.
StabilityEvidence find_reference(const Trial& trial) {
  const MeasuredCost optimum = measure_cost(trial, "optimal", {.tolerance = 1e-3});
  if (optimum.status == Status::unstable) throw AssumptionFails("the model cannot be stabilised");
  if (optimum.is_finite()) return {"optimum", *optimum.cost.value};
  if (optimum.box.empty()) {
    Rule maxweight(trial.model, "maxweight");
    const Simulation run = simulate(trial.model, maxweight, {trial.settings.steps, trial.settings.seed}, trial.budget);
    if (run.cost.value) return {"MaxWeight, simulated", *run.cost.value};
  }
  throw OutOfBudget(fmt::format("the model is not known to be stabilisable ({})", optimum.note));
}

std::string last_fifths(const std::vector<Trajectory>& runs) {
  std::vector<std::string> costs;
  costs.reserve(runs.size());
  for (const Trajectory& run : runs) costs.push_back(format_known(last_fifth(run), std::abs(last_fifth(run)) / 100));
  return fmt::format("{}", fmt::join(costs, "; "));
}

/// The mean over seeds, in a band from the least to the greatest.
Series learning_curve(const Learner& learner, std::int64_t steps) {
  const std::vector<double>& first = learner.runs.front().tenths;
  Series series = cost_over_time(learner.name, std::vector<double>(first.size()), steps);
  series.lower = series.upper = first;
  for (const Trajectory& run : learner.runs) {
    for (std::size_t k = 0; k < first.size(); ++k) {
      series.y[k] += run.tenths[k] / double(learner.runs.size());
      series.lower[k] = std::min(series.lower[k], run.tenths[k]);
      series.upper[k] = std::max(series.upper[k], run.tenths[k]);
    }
  }
  return series;
}

}  // namespace

extern const Claim stop_stabilises{
    "stop.stabilises",
    "Learning online on one trajectory that is never reset, STOP-Q and STOP-L keep a stabilisable model stable.",
    "A run settles if its mean cost in the last fifth is at most 10 max(1, optimum) and the 95% interval for its "
    "growth reaches down to 0; it diverges if both fail. Supported if every run settles. Refuted if a learner diverges "
    "on every one of three or more seeds, in runs long enough for the true cost to reach half its weight, and does so "
    "again with the settings of the authors' later code.",
    {"seconds", "steps", "seed", "seeds", "learners"},
    [](const Trial& trial) { return decide(measure_stability(trial)); }};

StabilityEvidence measure_stability(const Trial& trial) {
  const ClaimSettings& settings = trial.settings;
  require_decisions(trial.model);
  require_unbounded_state(trial.model);
  const Survey survey = survey_model(trial.model, trial.solver_budget());
  require_bounded_increments(survey);
  require_linear_cost(survey);
  if (!survey.cost_nonnegative) throw AssumptionFails("the cost can be negative, so it is not like a norm");

  StabilityEvidence evidence = find_reference(trial);
  evidence.steps = settings.steps;
  evidence.first_seed = settings.seed;
  evidence.final_weight = PpoOptions::stop().shaping.weight(settings.steps);
  for (const std::string& name : settings.learners) {
    Learner learner{name, learn(trial, paper_options(name), settings.seeds)};
    if (all_fail(evidence, learner.runs))
      learner.retries = learn(trial, later_options(name, trial.model), settings.seeds);
    evidence.learners.push_back(std::move(learner));
  }
  evidence.control = learn(trial, PpoOptions::plain(), 1).front();
  return evidence;
}

Finding decide(const StabilityEvidence& evidence) {
  Finding finding{.figures = {{evidence.reference_name, fmt::format("{:.3g}", evidence.reference)},
                              {"ceiling for a settled run", fmt::format("{:.3g}", ceiling(evidence))}}};
  Plot plot{"The true cost while learning: the mean over seeds, and their range.", "thousands of steps", "cost", false,
            true};
  bool all_settle = true;
  bool refuted = false;
  std::vector<std::string> counts;
  for (const Learner& learner : evidence.learners) {
    const auto settled =
        std::ranges::count_if(learner.runs, [&](const Trajectory& run) { return settles(evidence, run); });
    all_settle &= settled == std::ssize(learner.runs);
    refuted |= all_fail(evidence, learner.runs) && all_fail(evidence, learner.retries);
    counts.push_back(fmt::format("{} settled on {} of {} seeds", learner.name, settled, learner.runs.size()));
    finding.figures.push_back({learner.name + ", last fifth", last_fifths(learner.runs)});
    if (!learner.retries.empty())
      finding.figures.push_back({learner.name + " with the later settings", last_fifths(learner.retries)});
    plot.series.push_back(learning_curve(learner, evidence.steps));
  }
  finding.figures.push_back({"plain PPO, last fifth", last_fifths({evidence.control})});
  plot.series.push_back(cost_over_time("plain PPO", evidence.control.tenths, evidence.steps));
  plot.series.push_back(level(evidence.reference_name, evidence.reference, 0, double(evidence.steps) / 1000));
  finding.plots.push_back(std::move(plot));

  finding.verdict = refuted ? Verdict::refuted : all_settle ? Verdict::supported : Verdict::inconclusive;
  const bool in_warmup = evidence.final_weight < 1e-6;
  finding.summary = fmt::format("In {} steps{}, {}.", format_count(evidence.steps),
                                in_warmup ? ", before the true cost comes in" : "", fmt::join(counts, " and "));
  finding.scope = fmt::format(
      "Seeds {} to {}, with the paper's settings; plain PPO, a control, on the first. {}", evidence.first_seed,
      evidence.first_seed + evidence.learners.front().runs.size() - 1,
      in_warmup ? "The runs end within the warm-up, so they test the stability cost alone, and not what follows it."
                : fmt::format("The weight of the true cost reaches {:.2f}.", evidence.final_weight));
  return finding;
}

}  // namespace foster
