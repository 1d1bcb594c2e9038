#include <fmt/format.h>

#include "lib/base/format.hpp"
#include "lib/traffic/baselines.hpp"
#include "solvers/learn/ppo.hpp"
#include "verify/commands/commands.hpp"

namespace foster::commands {
namespace {

BaselineResult run_control(Junction& junction, const std::string& control, std::int64_t steps, std::uint64_t seed,
                           const Budget& budget) {
  if (control == "fixed") return run_baseline(junction, Baseline::fixed_time, steps, budget);
  if (control == "longest") return run_baseline(junction, Baseline::longest_queue, steps, budget);
  PpoOptions options = control == "stop" ? PpoOptions::stop() : PpoOptions::plain();
  options.steps = steps;
  options.seed = seed;
  const PpoResult result = learn_ppo(junction, options, budget);
  return {result.cost, result.steps};
}

}  // namespace

Answer run_traffic(const Arguments& arguments) {
  if (arguments.has("--set")) throw InputError("traffic has no parameters to --set");
  arguments.choice("--control", {"fixed", "longest", "ppo", "stop"});
  const std::string control = arguments.text("--control");
  const std::string demand = arguments.text("--demand", "medium");
  const double vehicles_per_hour = named_demand(demand);
  const std::int64_t steps = arguments.count("--steps").value_or(20'000);
  const std::uint64_t seed = arguments.count("--seed", 0).value_or(1);
  const Budget budget = arguments.budget();
  Draft draft(arguments, nullptr);
  Junction junction(vehicles_per_hour, seed);

  const BaselineResult run = run_control(junction, control, steps, seed, budget);

  draft["demand"] = demand;
  draft["vehicles_per_hour"] = vehicles_per_hour;
  draft.line("demand", fmt::format("{}, {} vehicles an hour", demand, format_count(std::int64_t(vehicles_per_hour))));
  draft.say("control", control);
  draft.online(run.cost);
  draft.steps(run.steps, seed);
  draft.say("note", run.steps < steps ? budget.why_expired() : "");
  return draft.finish(run.steps < steps ? unfinished : answered);
}

}  // namespace foster::commands
