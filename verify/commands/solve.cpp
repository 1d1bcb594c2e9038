#include "solvers/solve.hpp"
#include "lib/base/format.hpp"
#include "lib/check/certificate.hpp"
#include "lib/learned/file.hpp"
#include "lib/model/load.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/measures.hpp"
#include "verify/commands/commands.hpp"
#include "verify/commands/pictures.hpp"

namespace foster::commands {
namespace {

/// A solution, with what it refers to.
struct Solved {
  std::shared_ptr<const Model> model;
  Problem problem;
  Solution solution;
};

std::string figure_text(const Solution::Figure& figure) {
  if (!figure.value) return proved_text(figure);
  const std::string value = format_known(*figure.value, figure.error / 2);
  if (figure.lower && figure.upper && figure.error >= *figure.upper - *figure.lower)
    return fmt::format("{}  (proved: {})", value, proved_text(figure));
  return fmt::format("{}  (likely error {:.1g}{})", value, figure.error,
                     figure.lower || figure.upper ? "; proved: " + proved_text(figure) : "");
}

void report_truncation(Draft& draft, const Model& model, const Solution& solution, bool fixed_box) {
  draft["states"] = 0;
  if (solution.attempts.empty()) return;
  const Solution::Attempt& last = solution.attempts.back();
  // The tail of a draw may leave states that its likely values do not.
  const bool is_whole = solution.truncation && solution.truncation->stencil.is_whole() &&
                        (solution.truncation->patterns->rounded_laws().empty() ||
                         (solution.certificate && solution.certificate->domain.pieces.empty()));
  draft.truncation(model, last.box, last.states, is_whole);
  if ((!fixed_box && solution.status != Status::inconclusive) || !solution.truncation) return;
  if (!last.is_known()) return;
  draft["truncated_cost"] = last.cost;
  draft.line("truncated cost", format_known(last.cost, last.error));
}

void report_relaxation(Draft& draft, const Model& model, const Solution& solution) {
  draft["relaxation"] = nullptr;
  if (!solution.relaxation) return;
  draft["relaxation"] = solution.relaxation->time;
  draft["relaxation_box"] = box_json(model, solution.relaxation->box);
  draft.line("relaxation", fmt::format("{:.5g}, on the box {}", solution.relaxation->time,
                                       describe_box(model, solution.relaxation->box)));
}

bool has_cost(const Solution& solution) {
  return solution.status == Status::certified || solution.status == Status::estimated;
}

/// Says whether they all settled.
bool report_measures(Draft& draft, const Arguments& arguments, const Solved& solved, std::span<const Measure> measures,
                     double tolerance, const Budget& budget) {
  const auto& [model, problem, solution] = solved;
  draft["measures"] = Json::object();
  bool are_met = true;
  for (std::size_t k = 0; k < measures.size(); ++k) {
    const std::string text = arguments.all("--measure")[k];
    const Budget share = budget.share(1 / double(measures.size() - k));
    const Solution mean = has_cost(solution) ? measures[k].mean(problem, solution, tolerance, share) : Solution();
    Json& entry = draft["measures"][text] = to_json(mean.cost);
    entry["status"] = to_string(mean.status);
    if (mean.status == Status::estimated) entry["likely_error"] = mean.cost.error;
    draft.line("mean of " + text, mean.status == Status::unstable ? "infinite" : figure_text(mean.cost));
    if (draft.saves() && mean.certificate)
      draft.save(fmt::format("certificate-of-measure-{}", k + 1), write_certificate(*mean.certificate));
    if (mean.converged || !has_cost(solution)) continue;
    are_met = false;
    draft.answer.warnings.push_back(fmt::format("the mean of {} misses the tolerance: {}", text, mean.note));
  }
  return are_met;
}

/// Says whether the budget allowed them.
bool add_tables(Draft& draft, const Solved& solved, const Slice& slice, double tolerance) try {
  const auto& [model, problem, solution] = solved;
  Table states = state_table(solution, tolerance);
  Table actions = action_table(solution, problem, tolerance);
  if (draft.saves()) {
    draft.save("states.csv", states.to_csv());
    draft.save("actions.csv", actions.to_csv());
    const std::map<std::string, Plot> plots = draw_solution(*model, slice, states, actions);
    for (const auto& [name, plot] : plots) draft.draw(name + ".svg", plot);
    if (plots.empty()) draft.answer.warnings.emplace_back("no plots, since no state of the slice has a settled value");
  }
  draft.answer.tables["states"] = std::move(states);
  draft.answer.tables["actions"] = std::move(actions);
  return true;
} catch (const OutOfBudget& error) {
  draft.answer.warnings.push_back(fmt::format("no tables, since {}", error.what()));
  return false;
}

}  // namespace

Answer run_solve(const Arguments& arguments) {
  const bool evaluates = arguments.command == "evaluate";
  const Budget budget = arguments.budget(120);
  const Model& model = arguments.model();
  if (evaluates && !arguments.has("--policy") && model.action_count() > 1) {
    throw InputError("evaluate needs --policy, such as maxweight, greedy, uniform or optimal");
  }
  if (arguments.has("--slice") && !arguments.has("--out")) throw InputError("--slice is for the plots under --out");
  const Slice slice(model, arguments.text("--slice"));
  std::vector<Measure> measures;
  for (const std::string& text : arguments.all("--measure")) measures.emplace_back(model, text);
  const PolicyChoice choice = arguments.policy("--policy", "optimal");
  std::vector<std::string> files{"certificate", "states.csv", "actions.csv", "policy.svg", "values.svg", "law.svg"};
  for (std::size_t k = 1; k <= measures.size(); ++k) files.push_back(fmt::format("certificate-of-measure-{}", k));
  if (choice.name == "optimal") files.emplace_back("policy.json");
  Draft draft(arguments, &model, files);
  SolveOptions options{
      .box = arguments.counts("--box"), .tables = draft.saves() || arguments.wants_tables, .relaxation = evaluates};
  options.tolerance = arguments.positive("--tol").value_or(options.tolerance);
  for (const std::string& state : arguments.all("--at")) options.at.push_back(parse_state(model, state, "--at"));
  const Problem problem = choose_problem(model, choice, budget);

  const auto solved =
      std::make_shared<const Solved>(Solved{arguments.loaded, problem, solve(model, problem, options, budget)});

  const Solution& solution = solved->solution;

  draft.policy(choice);
  draft.say("status", to_string(solution.status));
  draft["converged"] = solution.converged;
  draft["stop"] = to_string(solution.stop);
  draft["cost"] = to_json(solution.cost);
  if (solution.status == Status::estimated) draft["likely_error"] = solution.cost.error;
  draft.line("cost", solution.status == Status::unstable ? "infinite" : figure_text(solution.cost));
  draft["growth"] = solution.status == Status::unstable ? to_json(solution.growth) : Json();
  if (solution.growth.lower) draft.line("growth", proved_text(solution.growth) + " per unit of time");
  draft["at"] = Json::array();
  for (std::size_t k = 0; k < options.at.size(); ++k) {
    draft["at"].push_back(to_json(solution.at[k]));
    draft["at"].back()["state"] = model.describe(options.at[k]);
    draft.line(fmt::format("V({})", model.describe(options.at[k])), figure_text(solution.at[k]));
  }
  bool is_complete = report_measures(draft, arguments, *solved, measures, options.tolerance, budget);
  if (evaluates) report_relaxation(draft, model, solution);
  report_truncation(draft, model, solution, !options.box.empty());
  if (has_cost(solution) && !solution.converged)
    draft.line("tolerance", fmt::format("{:g} was not met", options.tolerance));
  draft.say("note", solution.note);
  draft.attach(solution.certificate.get());
  if (has_cost(solution) && !problem.policy)
    draft.offer_policy(
        [solved] { return save_policy(*solved->model, *found_policy(solved->solution, solved->problem)); });
  if (has_cost(solution) && options.tables && solution.truncation)
    is_complete &= add_tables(draft, *solved, slice, std::max(options.tolerance, 1e-4));
  return draft.finish(solution.converged && is_complete ? answered : unfinished);
}

}  // namespace foster::commands
