#include "lib/sim/simulate.hpp"

#include "verify/commands/commands.hpp"

namespace foster::commands {

Answer run_simulate(const Arguments& arguments) {
  const Budget budget = arguments.budget();
  const Model& model = arguments.model();
  if (!arguments.has("--policy") && model.action_count() > 1) {
    throw InputError("simulate needs --policy, such as maxweight, greedy, uniform or optimal");
  }
  Draft draft(arguments, &model);
  SimulateOptions options;
  options.steps = arguments.count("--steps").value_or(options.steps);
  options.seed = arguments.count("--seed", 0).value_or(options.seed);
  const PolicyChoice choice = arguments.policy("--policy", "optimal");

  const Simulation run = simulate(model, *choose_policy(model, choice, budget), options, budget);

  draft.policy(choice);
  draft["cost"] = to_json(run.cost);
  draft.line("cost", run.cost.value ? sampled_text(run.cost) : "none: the run diverges");
  draft["growth"] = to_json(run.growth);
  draft.line("growth", sampled_text(run.growth));
  draft["online"] = run.profile;
  draft.steps(run.steps, options.seed);
  std::string note;
  if (run.cost.value && !run.cost.lower)
    note = "the run is too short to trust its mean, or the cost has no finite average";
  if (run.steps < options.steps) note = budget.why_expired();
  draft.say("note", note);
  return draft.finish(run.steps < options.steps ? unfinished : answered);
}

}  // namespace foster::commands
