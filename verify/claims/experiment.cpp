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

struct Assessment {
  bool holds = false;
  bool fails = false;  // the opposite is seen
  std::string text;
  bool is_among_failures = false;  // a comparison of learners that never settle
};

Assessment compare(const Expectation& expected, const Yardstick& yardstick, const Runs& all) {
  const auto none_settles = [&](const Arm& arm) {
    return std::ranges::none_of(all.at(arm.label), [&](const LearningRun& run) { return yardstick.settles(run); });
  };
  const bool neither = none_settles(expected.arm) && none_settles(expected.other);
  const Estimate ratio =
      paired_ratio(all.at(expected.arm.label), all.at(expected.other.label), &LearningRun::last_fifth);
  return {ratio.upper.value_or(1) < 1, ratio.lower.value_or(1) > 1,
          fmt::format("{} costs {} times as much as {}{}", expected.arm.label, ratio_text(ratio), expected.other.label,
                      neither ? ", though no run of either settles" : ""),
          neither};
}

Assessment outcome_of(const Expectation& expected, const Yardstick& yardstick, const Runs& all) {
  if (expected.kind == Expectation::Kind::beats) return compare(expected, yardstick, all);
  const LearningRuns& runs = all.at(expected.arm.label);
  const auto settled = std::ranges::count_if(runs, [&](const LearningRun& run) { return yardstick.settles(run); });
  const auto diverged = std::ranges::count_if(runs, [&](const LearningRun& run) { return yardstick.diverges(run); });
  Assessment result{5 * settled >= 4 * std::ssize(runs), 5 * diverged >= 4 * std::ssize(runs),
                    fmt::format("{} settles on {} and diverges on {} of {} seeds", expected.arm.label, settled,
                                diverged, runs.size())};
  if (expected.kind == Expectation::Kind::diverges) std::swap(result.holds, result.fails);
  return result;
}

std::string summary_of(const std::vector<std::string>& held, const std::vector<std::string>& missed,
                       int among_failures) {
  if (!missed.empty())
    return fmt::format("{} of {} parts are as claimed. The rest: {}.", held.size(), held.size() + missed.size(),
                       fmt::join(missed, "; "));
  if (held.size() <= 2) return fmt::format("{}.", fmt::join(held, "; "));
  if (among_failures == 0) return fmt::format("All {} parts are as claimed.", held.size());
  return fmt::format("All {} parts are as claimed, though {} compare learners that never settle.", held.size(),
                     among_failures);
}

void add_arms(std::map<std::string, Arm>& arms, const Expectation& expected) {
  arms.emplace(expected.arm.label, expected.arm);
  if (expected.kind == Expectation::Kind::beats) arms.emplace(expected.other.label, expected.other);
}

Runs run_all(const Arena& arena, const std::map<std::string, Arm>& arms) {
  Runs runs;
  for (const auto& [label, arm] : arms) runs[label];
  for_each_in_parallel(arms.size(), [&](std::size_t k) {
    const auto& [label, arm] = *std::next(arms.begin(), std::ptrdiff_t(k));
    runs.at(label) = arena.run(arm);
  });
  return runs;
}

}  // namespace

Arena arena_of_model(const Trial& trial) {
  return {find_yardstick(trial), trial.model.x_slots().size(),
          [&trial](const Arm& arm) { return run_arm(trial, arm, trial.settings.seeds); }};
}

ExperimentEvidence run_experiment(const ClaimSettings& settings, const Arena& arena, const Experiment& experiment) {
  ExperimentEvidence evidence{.yardstick = arena.yardstick, .steps = settings.steps, .first_seed = settings.seed};
  std::map<std::string, Arm> arms;
  for (const Expectation& expected : experiment.expectations) add_arms(arms, expected);
  for (const Experiment::Picture& picture : experiment.pictures) {
    for (const Arm& arm : picture.arms) arms.emplace(arm.label, arm);
  }
  evidence.runs = run_all(arena, arms);
  if (!is_full_scope(evidence.steps, settings.seeds, experiment.fewest_steps)) return evidence;
  arms.clear();
  for (const Expectation& expected : experiment.expectations) {
    if (outcome_of(expected, evidence.yardstick, evidence.runs).fails) add_arms(arms, expected);
  }
  for (auto& [label, arm] : arms) arm = arm.as_in_later_code(arena.queues);
  evidence.retries = run_all(arena, arms);
  return evidence;
}

Finding decide(const Experiment& experiment, const ExperimentEvidence& evidence) {
  const std::size_t seeds = evidence.runs.begin()->second.size();
  Finding finding{.scope = seeds_and_steps(evidence.first_seed, seeds, evidence.steps),
                  .figures = {{evidence.yardstick.name, fmt::format("{:.3g}", evidence.yardstick.cost)}}};
  std::vector<std::string> held;
  std::vector<std::string> missed;
  bool is_refuted = false;
  int among_failures = 0;
  for (const Expectation& expected : experiment.expectations) {
    Assessment outcome = outcome_of(expected, evidence.yardstick, evidence.runs);
    if (outcome.fails && evidence.retries.contains(expected.arm.label)) {
      const Assessment again = outcome_of(expected, evidence.yardstick, evidence.retries);
      is_refuted |= !again.holds;
      outcome.text += ", and with the later settings " + again.text;
    }
    (outcome.holds ? held : missed).push_back(outcome.text);
    among_failures += int(outcome.is_among_failures);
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

  finding.summary = summary_of(held, missed, among_failures);
  if (!is_full_scope(evidence.steps, seeds, experiment.fewest_steps)) {
    say_scope_is_short(finding);
  } else if (is_refuted || missed.empty()) {
    finding.verdict = is_refuted ? Verdict::refuted : Verdict::supported;
  }
  return finding;
}

}  // namespace foster
