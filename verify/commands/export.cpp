#include "solvers/exact/box.hpp"
#include "solvers/solve.hpp"
#include "verify/commands/commands.hpp"
#include "verify/commands/model_formats.hpp"

namespace foster::commands {
namespace {

/// All of a finite model, or else a box on which the optimal cost has settled.
Box box_to_export(const Arguments& arguments, const Model& model, const Budget& budget) {
  if (arguments.has("--box")) return box_with_sides(model, arguments.counts("--box"));
  if (model.is_finite()) return all_values(model);
  const Solution solution =
      estimate(model, {}, {arguments.positive("--tol").value_or(SolveOptions().tolerance)}, budget);
  if (!solution.converged)
    throw OutOfBudget(fmt::format("the cost settles on no box ({}); choose one with --box", solution.note));
  return solution.attempts.back().box;
}

}  // namespace

Answer run_export(const Arguments& arguments) {
  const auto format = ExportFormat(arguments.choice("--format", {"drn", "prism", "mtx"}));
  const std::string name = "model." + arguments.text("--format");
  const Budget budget = arguments.budget(120);
  const Model& model = arguments.model();
  Draft draft(arguments, &model, {name});

  const Box box = box_to_export(arguments, model, budget);
  const PulseScope scope(budget);
  Patterns patterns(model, budget);
  const Stencil stencil(patterns, box);
  std::string text = export_model(stencil, format);

  draft.say("format", arguments.text("--format"));
  draft.truncation(model, box, stencil.size(), stencil.is_whole());
  if (draft.saves()) draft.save(name, text);
  if (!draft.saves() && arguments.has("--json")) draft["text"] = text;
  Answer answer = draft.finish(answered);
  if (!draft.saves()) answer.text = std::move(text);
  return answer;
}

}  // namespace foster::commands
