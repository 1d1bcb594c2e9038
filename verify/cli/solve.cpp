#include "solvers/solve.hpp"
#include "lib/base/format.hpp"
#include "lib/model/load.hpp"
#include "lib/policy/file.hpp"
#include "solvers/exact/tables.hpp"
#include "solvers/exact/walls.hpp"
#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"

namespace foster::cli {
namespace {

std::string figure_text(const Solution::Figure& figure) {
  if (!figure.value) return proved_text(figure);
  const std::string value = format_known(*figure.value, figure.error / 2);
  if (figure.lower && figure.upper && figure.error >= *figure.upper - *figure.lower)
    return fmt::format("{}  (proved: {})", value, proved_text(figure));
  return fmt::format("{}  (likely error {:.1g}{})", value, figure.error,
                     figure.lower || figure.upper ? "; proved: " + proved_text(figure) : "");
}

Json box_json(const Model& model, const Box& box) {
  Json json = Json::object();
  for (int i = 0; i < model.state_size(); ++i) json[model.state[i].name] = {box[i].min, box[i].max};
  return json;
}

void report_truncation(Answer& answer, const Model& model, const Solution& solution, bool fixed_box) {
  answer["states"] = 0;
  if (solution.attempts.empty()) return;
  const Solution::Attempt& last = solution.attempts.back();
  answer["states"] = last.states;
  answer["box"] = box_json(model, last.box);
  const bool whole = solution.truncation && solution.truncation->stencil.is_whole();
  answer.line("states", fmt::format("{}, {}", format_count(last.states),
                                    whole ? "the whole model" : "in the box " + describe_box(model, last.box)));
  if (!fixed_box || !solution.truncation) return;
  answer["truncated_cost"] = last.cost;
  answer.line("truncated cost", format_known(last.cost, solution.truncation->solution.error));
}

void report_relaxation(Answer& answer, const Model& model, const Solution& solution) {
  answer["relaxation"] = nullptr;
  if (!solution.relaxation) return;
  answer["relaxation"] = solution.relaxation->time;
  answer["relaxation_box"] = box_json(model, solution.relaxation->box);
  answer.line("relaxation", fmt::format("{:.5g}, on the box {}", solution.relaxation->time,
                                        describe_box(model, solution.relaxation->box)));
}

void save_results(Answer& answer, const Model& model, const Problem& problem, const Solution& solution,
                  double tolerance) {
  answer.attach(solution.certificate.get());
  if (solution.status != Status::certified && solution.status != Status::estimated) return;
  if (!problem.policy) answer.save("policy.json", save_policy(model, *found_policy(solution, problem)));
  if (!solution.truncation) return;
  answer.save("states.csv", state_table(solution, tolerance).to_csv());
  answer.save("actions.csv", action_table(solution, problem, tolerance).to_csv());
}

}  // namespace

int run_solve(const Arguments& arguments) {
  const bool evaluates = arguments.command == "evaluate";
  const Budget budget = arguments.budget(120);
  const Model model = arguments.model();
  if (evaluates && !arguments.has("--policy") && model.action_count() > 1) {
    throw InputError("evaluate needs --policy, such as maxweight, greedy, uniform or optimal");
  }
  Answer answer(arguments, &model);
  SolveOptions options{.box = arguments.counts("--box"), .tables = answer.saves(), .relaxation = evaluates};
  options.tolerance = arguments.positive("--tol").value_or(options.tolerance);
  for (const std::string& state : arguments.all("--at")) options.at.push_back(parse_state(model, state, "--at"));
  const PolicyChoice choice = arguments.policy("--policy", "optimal");
  const Problem problem = choose_problem(model, choice, budget);

  const Solution solution = solve(model, problem, options, budget);

  answer.policy(choice);
  answer.say("status", to_string(solution.status));
  answer["converged"] = solution.converged;
  answer["cost"] = to_json(solution.cost);
  if (solution.status == Status::estimated) answer["likely_error"] = solution.cost.error;
  answer.line("cost", solution.status == Status::unstable ? "infinite" : figure_text(solution.cost));
  answer["growth"] = solution.status == Status::unstable ? to_json(solution.growth) : Json();
  if (solution.growth.lower) answer.line("growth", proved_text(solution.growth) + " per unit of time");
  answer["at"] = Json::array();
  for (std::size_t k = 0; k < options.at.size(); ++k) {
    answer["at"].push_back(to_json(solution.at[k]));
    answer["at"].back()["state"] = model.describe(options.at[k]);
    answer.line(fmt::format("V({})", model.describe(options.at[k])), figure_text(solution.at[k]));
  }
  if (evaluates) report_relaxation(answer, model, solution);
  report_truncation(answer, model, solution, !options.box.empty());
  if (solution.cost.value && !solution.converged)
    answer.line("tolerance", fmt::format("{:g} was not met", options.tolerance));
  answer.say("note", solution.note);
  if (answer.saves()) save_results(answer, model, problem, solution, std::max(options.tolerance, 1e-4));
  return answer.finish(solution.converged ? answered : unfinished);
}

}  // namespace foster::cli
