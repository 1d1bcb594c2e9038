#include <fmt/format.h>

#include "lib/base/format.hpp"
#include "lib/traffic/baselines.hpp"
#include "solvers/learn/ppo.hpp"
#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"

namespace foster::cli {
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

int run_traffic(const Arguments& arguments) {
  if (arguments.has("--set")) throw InputError("traffic has no parameters to --set");
  if (!arguments.has("--control")) throw InputError("traffic needs --control: fixed, longest, ppo or stop");
  const std::string control = arguments.text("--control");
  const std::vector<std::string> controls{"fixed", "longest", "ppo", "stop"};
  if (std::ranges::count(controls, control) == 0)
    throw InputError("unknown --control '{}'{}", control, suggest(control, controls));
  const std::string demand = arguments.text("--demand", "medium");
  const double vehicles_per_hour = named_demand(demand);
  const std::int64_t steps = arguments.count("--steps").value_or(20'000);
  const std::uint64_t seed = arguments.count("--seed", 0).value_or(1);
  const Budget budget = arguments.budget(Budget().max_seconds);
  Answer answer(arguments, nullptr);
  Junction junction(vehicles_per_hour, seed);

  const BaselineResult run = run_control(junction, control, steps, seed, budget);

  answer["demand"] = demand;
  answer["vehicles_per_hour"] = vehicles_per_hour;
  answer.line("demand", fmt::format("{}, {} vehicles an hour", demand, format_count(std::int64_t(vehicles_per_hour))));
  answer.say("control", control);
  answer.online(run.cost);
  answer["steps"] = run.steps;
  answer["seed"] = seed;
  answer.line("steps", fmt::format("{}, with seed {}", format_count(run.steps), seed));
  answer.say("note", run.steps < steps ? "the time limit ran out" : "");
  return answer.finish(run.steps < steps ? unfinished : answered);
}

}  // namespace foster::cli
