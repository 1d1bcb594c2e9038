#include "solvers/certify/drift.hpp"

#include <fmt/format.h>

#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"

namespace foster::cli {

int run_drift(const Arguments& arguments) {
  const Budget budget = arguments.budget(120);
  const Model model = arguments.model();
  if (!arguments.has("--policy") && !arguments.has("--threshold") && model.action_count() > 1) {
    throw InputError("drift needs --policy, such as maxweight, or 'any' for every policy at once");
  }
  Answer answer(arguments, &model);
  const PolicyChoice choice = arguments.policy("--policy", "any");
  const Problem problem = choice.name == "any"
                              ? choose_problem(model, {"optimal", choice.threshold, choice.fallback}, budget)
                              : Problem{choose_policy(model, choice, budget)};

  const DriftResult result = check_drift(model, problem, {arguments.text("--lyapunov")}, budget);

  answer.policy(choice);
  answer.say("lyapunov", arguments.text("--lyapunov", "|x|_2^2"));
  answer.say("status", to_string(result.status));
  answer["epsilon"] = to_json(result.epsilon);
  answer["constant"] = to_json(result.constant);
  if (result.epsilon) answer.line("drift", drift_text(*result.epsilon, *result.constant));
  answer["witness"] = nullptr;
  if (const auto& witness = result.witness) {
    answer["witness"] = {{"origin", witness->origin}, {"direction", witness->direction}, {"slope", witness->slope}};
    answer.line("witness",
                fmt::format("from {}, each step of [{}] changes the drift by {:+.4g}", model.describe(witness->origin),
                            fmt::join(witness->direction, ", "), witness->slope));
  }
  answer.say("note", result.note);
  answer.attach(result.certificate.get());
  return answer.finish(result.status == DriftResult::Status::inconclusive ? unfinished : answered);
}

}  // namespace foster::cli
