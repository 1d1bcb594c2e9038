#include "verify/claims/stop/stabilises.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lib/base/format.hpp"
#include "lib/learned/network_policy.hpp"
#include "verify/parallel.hpp"

namespace foster {
namespace {

using Learner = StabilityEvidence::Learner;

/// Whether these runs are enough, and long enough, to count against the claim.
bool all_fail(const StabilityEvidence& evidence, const LearningRuns& runs) {
  return evidence.final_weight >= 0.5 && runs.size() >= 3 &&
         std::ranges::all_of(runs, [&](const LearningRun& run) { return evidence.yardstick.diverges(run); });
}

std::vector<std::vector<Grade>> grade_checkpoints(const Trial& trial, const LearningRuns& runs) {
  std::vector<std::vector<Grade>> grades(runs.size());
  for_each_in_parallel(runs.size(), [&](std::size_t k) {
    for (const std::string& actor : runs[k].checkpoints) {
      const auto policy = std::make_shared<NetworkPolicy>(trial.model, Actor::from_json(nlohmann::json::parse(actor)));
      grades[k].push_back(kept_grade(trial, policy, {trial.settings.seed + k, 1e-2}));
    }
  });
  return grades;
}

/// The checkpoints with a finite cost, and those that diverge, each in a plot of its own.
void add_checkpoints(const StabilityEvidence& evidence, Finding& finding) {
  Plot costs{"The long-run cost of each seed's policy, frozen after each fifth of the run.", "thousands of steps",
             "cost", false, true};
  Plot growths{"The growth of the cost under the frozen policies that diverge, where a simulation shows any.",
               "thousands of steps", "growth per unit of time", false, true};
  for (const Learner& learner : evidence.learners) {
    Series& finite = costs.series.emplace_back(Series{.label = learner.name, .style = Series::Style::points});
    Series& diverging = growths.series.emplace_back(finite);
    int exact = 0;
    for (const std::vector<Grade>& grades : learner.grades) {
      for (std::size_t k = 0; k < grades.size(); ++k) {
        Series& series = grades[k].cost.value ? finite : diverging;
        series.x.push_back(double(evidence.steps) / 1000 * double(k + 1) / double(grades.size()));
        series.y.push_back(grades[k].cost.value.value_or(grades[k].growth.value.value_or(0)));
        exact += int(grades[k].exact);
      }
    }
    finding.figures.push_back(
        {learner.name + ", checkpoints", fmt::format("{} costs from Poisson's equation, {} simulated, {} diverging",
                                                     exact, std::ssize(finite.x) - exact, diverging.x.size())});
  }
  evidence.yardstick.add_levels(costs, evidence.steps);
  finding.plots.push_back(std::move(costs));
  if (std::ranges::any_of(growths.series, [](const Series& series) { return !series.x.empty(); }))
    finding.plots.push_back(std::move(growths));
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
  StabilityEvidence evidence{find_yardstick(trial)};
  evidence.steps = settings.steps;
  evidence.first_seed = settings.seed;
  evidence.final_weight = PpoOptions::stop().shaping.weight(settings.steps);
  for (const std::string& name : settings.learners) {
    const Arm arm = name == "STOP-L" ? Arm::stop_l() : Arm::stop_q();
    Learner learner{name, run_arm(trial, arm, settings.seeds)};
    if (all_fail(evidence, learner.runs))
      learner.retries = run_arm(trial, arm.as_in_later_code(trial.model.x_slots().size()), settings.seeds);
    if (evidence.final_weight >= 0.5) learner.grades = grade_checkpoints(trial, learner.runs);
    evidence.learners.push_back(std::move(learner));
  }
  evidence.control = run_arm(trial, Arm::ppo(), 1).front();
  return evidence;
}

Finding decide(const StabilityEvidence& evidence) {
  Finding finding{.figures = {{evidence.yardstick.name, fmt::format("{:.3g}", evidence.yardstick.cost)},
                              {"ceiling for a settled run", fmt::format("{:.3g}", evidence.yardstick.ceiling())}}};
  Plot plot{"The true cost while learning: geometric means over the seeds, with 95% intervals.", "thousands of steps",
            "cost", false, true};
  bool all_settle = true;
  bool refuted = false;
  std::vector<std::string> counts;
  for (const Learner& learner : evidence.learners) {
    const auto settled =
        std::ranges::count_if(learner.runs, [&](const LearningRun& run) { return evidence.yardstick.settles(run); });
    all_settle &= settled == std::ssize(learner.runs);
    refuted |= all_fail(evidence, learner.runs) && all_fail(evidence, learner.retries);
    std::vector<double> ends;
    for (const LearningRun& run : learner.runs) ends.push_back(run.last_fifth());

    counts.push_back(fmt::format("{} settled on {} of {} seeds (median cost {:.3g})", learner.name, settled,
                                 ends.size(), median(ends)));
    finding.figures.push_back({learner.name + ", last fifth", last_fifths(learner.runs)});
    if (!learner.retries.empty())
      finding.figures.push_back({learner.name + " with the later settings", last_fifths(learner.retries)});
    plot.series.push_back(learning_curve(learner.name, learner.runs, evidence.steps));
  }
  finding.figures.push_back({"plain PPO, last fifth", last_fifths({evidence.control})});
  plot.series.push_back(learning_curve("plain PPO", {evidence.control}, evidence.steps));
  evidence.yardstick.add_levels(plot, evidence.steps);
  finding.plots.push_back(std::move(plot));
  if (!evidence.learners.front().grades.empty()) add_checkpoints(evidence, finding);

  finding.verdict = refuted ? Verdict::refuted : all_settle ? Verdict::supported : Verdict::inconclusive;
  const bool in_warmup = evidence.final_weight < 1e-6;
  finding.summary = fmt::format("In {} steps{}, {}; {}: {:.3g}.", format_count(evidence.steps),
                                in_warmup ? ", before the true cost comes in" : "", fmt::join(counts, " and "),
                                evidence.yardstick.name, evidence.yardstick.cost);
  finding.scope = fmt::format(
      "{} Plain PPO, a control, ran on the first. {}",
      seeds_and_steps(evidence.first_seed, evidence.learners.front().runs.size(), evidence.steps),
      in_warmup ? "The runs end within the warm-up, so they test the stability cost alone, and not what follows it."
                : fmt::format("The weight of the true cost reaches {:.2f}.", evidence.final_weight));
  return finding;
}

}  // namespace foster
