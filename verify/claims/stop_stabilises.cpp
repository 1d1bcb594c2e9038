#include "verify/claims/stop_stabilises.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/base/format.hpp"

namespace foster {
namespace {

using Learner = StabilityEvidence::Learner;

/// Whether these runs are enough, and long enough, to count against the claim.
bool all_fail(const StabilityEvidence& evidence, const LearningRuns& runs) {
  return evidence.final_weight >= 0.5 && runs.size() >= 3 &&
         std::ranges::all_of(runs, [&](const LearningRun& run) { return evidence.yardstick.diverges(run); });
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
      learner.retries = run_arm(trial, arm.as_in_later_code(trial.model), settings.seeds);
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
    counts.push_back(fmt::format("{} settled on {} of {} seeds", learner.name, settled, learner.runs.size()));
    finding.figures.push_back({learner.name + ", last fifth", last_fifths(learner.runs)});
    if (!learner.retries.empty())
      finding.figures.push_back({learner.name + " with the later settings", last_fifths(learner.retries)});
    plot.series.push_back(learning_curve(learner.name, learner.runs, evidence.steps));
  }
  finding.figures.push_back({"plain PPO, last fifth", last_fifths({evidence.control})});
  plot.series.push_back(learning_curve("plain PPO", {evidence.control}, evidence.steps));
  evidence.yardstick.add_levels(plot, evidence.steps);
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
