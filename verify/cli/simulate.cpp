#include "lib/sim/simulate.hpp"

#include "lib/base/format.hpp"
#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"

namespace foster::cli {

int run_simulate(const Arguments& arguments) {
  const Budget budget = arguments.budget(Budget().max_seconds);
  const Model model = arguments.model();
  if (!arguments.has("--policy") && model.action_count() > 1) {
    throw InputError("simulate needs --policy, such as maxweight, greedy, uniform or optimal");
  }
  Answer answer(arguments, &model);
  SimulateOptions options;
  options.steps = arguments.count("--steps").value_or(options.steps);
  options.seed = arguments.count("--seed", 0).value_or(options.seed);
  const PolicyChoice choice = arguments.policy("--policy", "optimal");

  const Simulation run = simulate(model, *choose_policy(model, choice, budget), options, budget);

  answer.policy(choice);
  answer["cost"] = to_json(run.cost);
  answer.line("cost", run.cost.value ? sampled_text(run.cost) : "none: the run diverges");
  answer["growth"] = to_json(run.growth);
  answer.line("growth", sampled_text(run.growth));
  answer["online"] = run.profile;
  answer["steps"] = run.steps;
  answer["seed"] = options.seed;
  answer.line("steps", fmt::format("{}, with seed {}", format_count(run.steps), options.seed));
  std::string_view note;
  if (run.cost.value && !run.cost.lower)
    note = "the run is too short to trust its mean, or the cost has no finite average";
  if (run.steps < options.steps) note = "the time limit ran out";
  answer.say("note", note);
  return answer.finish(run.steps < options.steps ? unfinished : answered);
}

}  // namespace foster::cli
