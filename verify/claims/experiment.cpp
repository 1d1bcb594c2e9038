#include "verify/claims/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/base/format.hpp"
#include "lib/sim/batch_means.hpp"
#include "verify/parallel.hpp"

namespace foster {
namespace {

using Expectation = Experiment::Expectation;
using Runs = std::map<std::string, LearningRuns>;

constexpr std::size_t fewest_seeds = 5;
constexpr std::int64_t fewest_steps = 4'000'000;

struct Outcome {
  bool holds = false;
  bool fails = false;  // the opposite is seen
  std::string text;
};

Outcome compare(const Expectation& expected, const Runs& all) {
  const LearningRuns& own = all.at(expected.arm.label);
  std::vector<double> logarithms;
  for (std::size_t k = 0; k < own.size(); ++k)
    logarithms.push_back(std::log(own[k].last_fifth() / all.at(expected.other.label)[k].last_fifth()));
  const Estimate mean = mean_interval(logarithms);
  const std::string interval =
      mean.lower ? fmt::format(" ({:.3g} to {:.3g})", std::exp(*mean.lower), std::exp(*mean.upper)) : "";
  return {mean.upper && *mean.upper<0, mean.lower> 0.0,
          fmt::format("{} costs {:.3g}{} times as much as {}", expected.arm.label, std::exp(*mean.value), interval,
                      expected.other.label)};
}

Outcome outcome_of(const Expectation& expected, const Yardstick& yardstick, const Runs& all) {
  if (expected.kind == Expectation::Kind::beats) return compare(expected, all);
  const LearningRuns& runs = all.at(expected.arm.label);
  const auto settled = std::ranges::count_if(runs, [&](const LearningRun& run) { return yardstick.settles(run); });
  const auto diverged = std::ranges::count_if(runs, [&](const LearningRun& run) { return yardstick.diverges(run); });
  Outcome result{5 * settled >= 4 * std::ssize(runs), 5 * diverged >= 4 * std::ssize(runs),
                 fmt::format("{} settles on {} and diverges on {} of {} seeds", expected.arm.label, settled, diverged,
                             runs.size())};
  if (expected.kind == Expectation::Kind::diverges) std::swap(result.holds, result.fails);
  return result;
}

void add_arms(std::map<std::string, Arm>& arms, const Expectation& expected) {
  arms.emplace(expected.arm.label, expected.arm);
  if (expected.kind == Expectation::Kind::beats) arms.emplace(expected.other.label, expected.other);
}

Runs run_all(const Trial& trial, const std::map<std::string, Arm>& arms) {
  Runs runs;
  for (const auto& [label, arm] : arms) runs[label];
  for_each_in_parallel(arms.size(), [&](std::size_t k) {
    const auto& [label, arm] = *std::next(arms.begin(), std::ptrdiff_t(k));
    runs.at(label) = run_arm(trial, arm, trial.settings.seeds);
  });
  return runs;
}

bool is_full_scope(std::int64_t steps, std::size_t seeds) { return steps >= fewest_steps && seeds >= fewest_seeds; }

}  // namespace

ExperimentEvidence run_experiment(const Trial& trial, const Experiment& experiment) {
  ExperimentEvidence evidence{
      .yardstick = find_yardstick(trial), .steps = trial.settings.steps, .first_seed = trial.settings.seed};
  std::map<std::string, Arm> arms;
  for (const Expectation& expected : experiment.expectations) add_arms(arms, expected);
  for (const Experiment::Picture& picture : experiment.pictures) {
    for (const Arm& arm : picture.arms) arms.emplace(arm.label, arm);
  }
  evidence.runs = run_all(trial, arms);
  if (!is_full_scope(evidence.steps, trial.settings.seeds)) return evidence;
  arms.clear();
  for (const Expectation& expected : experiment.expectations) {
    if (outcome_of(expected, evidence.yardstick, evidence.runs).fails) add_arms(arms, expected);
  }
  for (auto& [label, arm] : arms) arm = arm.as_in_later_code(trial.model);
  evidence.retries = run_all(trial, arms);
  return evidence;
}

Finding decide(const Experiment& experiment, const ExperimentEvidence& evidence) {
  const std::size_t seeds = evidence.runs.begin()->second.size();
  Finding finding{.scope = fmt::format("Seeds {} to {}, {} steps each, with the paper's settings.", evidence.first_seed,
                                       evidence.first_seed + seeds - 1, format_count(evidence.steps)),
                  .figures = {{evidence.yardstick.name, fmt::format("{:.3g}", evidence.yardstick.cost)}}};
  std::vector<std::string> held;
  std::vector<std::string> missed;
  bool is_refuted = false;
  for (const Expectation& expected : experiment.expectations) {
    Outcome outcome = outcome_of(expected, evidence.yardstick, evidence.runs);
    if (outcome.fails && evidence.retries.contains(expected.arm.label)) {
      const Outcome again = outcome_of(expected, evidence.yardstick, evidence.retries);
      is_refuted |= again.fails;
      outcome.text += ", and with the later settings " + again.text;
    }
    (outcome.holds ? held : missed).push_back(outcome.text);
    finding.figures.push_back({outcome.holds   ? "as claimed"
                               : outcome.fails ? "against the claim"
                                               : "unclear",
                               outcome.text});
  }
  for (const auto& [label, runs] : evidence.runs)
    finding.figures.push_back({label + ", last fifth", last_fifths(runs)});
  for (const auto& [caption, arms] : experiment.pictures) {
    Plot& plot = finding.plots.emplace_back(Plot{caption + " Geometric means over the seeds, with 95% intervals.",
                                                 "thousands of steps", "cost", false, true});
    for (const Arm& arm : arms)
      plot.series.push_back(learning_curve(arm.label, evidence.runs.at(arm.label), evidence.steps));
    evidence.yardstick.add_levels(plot, evidence.steps);
  }

  finding.summary = missed.empty() && held.size() > 2
                        ? fmt::format("All {} parts are as claimed.", held.size())
                        : fmt::format("{}.", fmt::join(missed.empty() ? held : missed, "; "));
  if (!is_full_scope(evidence.steps, seeds)) {
    finding.summary = "Too few seeds or steps for a verdict. " + finding.summary;
  } else if (is_refuted || missed.empty()) {
    finding.verdict = is_refuted ? Verdict::refuted : Verdict::supported;
  }
  return finding;
}

}  // namespace foster
