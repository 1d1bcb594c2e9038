#include <fmt/format.h>

#include <mutex>

#include "lib/traffic/baselines.hpp"
#include "solvers/learn/ppo_settings.hpp"
#include "verify/claims/experiment.hpp"

namespace foster {
namespace {

constexpr std::int64_t fewest_decisions = 200'000;

/// SUMO runs one junction in a process at a time.
std::mutex one_junction;

double baseline_cost(const Trial& trial, Baseline baseline) {
  const std::lock_guard lock(one_junction);
  Junction junction(named_demand(trial.settings.demand), trial.settings.seed);
  const BaselineResult run = run_baseline(junction, baseline, trial.settings.steps / 10, trial.budget);
  trial.budget.check_time();
  return run.cost.profile(1).front();
}

LearningRuns run_at_junction(const Trial& trial, const Arm& arm) {
  const double demand = named_demand(trial.settings.demand);
  LearningRuns runs;
  for (int k = 0; k < trial.settings.seeds; ++k) {
    const PpoOptions options = arm.options(trial.settings, k);
    const std::string description = run_description(fmt::format("junction {}", demand), describe(options));
    runs.push_back(kept_run(trial, description, [&] {
      const std::lock_guard lock(one_junction);
      Junction junction(demand, options.seed);
      return finished(learn_ppo(junction, options, trial.budget, {trial.store.unfinished(description), description}),
                      trial.budget);
    }));
  }
  return runs;
}

Finding judge_traffic(const Trial& trial) {
  if (!has_sumo())
    return {.summary =
                "Not judged: this needs SUMO. Install Debian's package `sumo` and build again, as `./run sumo` does."};
  // The paper's schedule for 4 million steps, scaled to the length of the run.
  const double quarter = double(trial.settings.steps) / 4;
  const Arm stop =
      Arm::stop_q().with("STOP-Q", {{"warmup", fmt::format("{}", quarter)}, {"beta", fmt::format("{}", 1 / quarter)}});
  Experiment experiment{.pictures = {{"The total waiting time, in seconds.", {stop, Arm::ppo()}}},
                        .fewest_steps = fewest_decisions};
  experiment.expect_settles(stop);
  experiment.expect_diverges(Arm::ppo());

  std::pair better{"fixed-time control", baseline_cost(trial, Baseline::fixed_time)};
  decltype(better) worse{"longest-queue control", baseline_cost(trial, Baseline::longest_queue)};
  if (worse.second < better.second) std::swap(better, worse);
  const Arena junction{
      {better.first, better.second}, Roads::lanes, [&](const Arm& arm) { return run_at_junction(trial, arm); }};

  Finding finding = decide(experiment, run_experiment(trial.settings, junction, experiment));
  finding.figures.insert(finding.figures.begin() + 1, {worse.first, fmt::format("{:.3g}", worse.second)});
  finding.plots[0].series.push_back(level(worse.first, worse.second, 0, double(trial.settings.steps) / 1000));
  finding.scope += fmt::format(
      " The warm-up is a quarter of the run. The junction and its demand of {:.0f} vehicles an hour are foster's own.",
      named_demand(trial.settings.demand));
  return finding;
}

}  // namespace

extern const Claim stop_traffic{
    .id = "stop.traffic",
    .statement = "STOP keeps a junction in the traffic simulator SUMO stable, where plain PPO fails.",
    .rule =
        "STOP-Q must settle, and plain PPO must diverge. The better of fixed-time and longest-queue control stands for "
        "the optimum." +
        std::string(experiment_rule) + " Either needs five seeds of 200,000 decisions.",
    .settings = {"steps", "seed", "seeds", "demand"},
    .judge = judge_traffic,
    .on_request = true,
    .environment = "junction"};

}  // namespace foster
