// Every model of the catalogue and of bench/models: each command, and the solver beside the textbook methods.
#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "bench/baselines/stencil_methods.hpp"
#include "bench/suite/process.hpp"
#include "bench/suite/sections.hpp"
#include "lib/model/load.hpp"
#include "solvers/exact/history.hpp"

namespace foster::bench {
namespace {

namespace fs = std::filesystem;

/// Paths by name.
std::map<std::string, std::string> model_files(bool brief) {
  std::map<std::string, std::string> files;
  for (const char* folder : {FOSTER_SOURCE "/models", FOSTER_SOURCE "/bench/models"}) {
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) files[file.path().stem()] = file.path();
  }
  if (brief) files.erase(std::next(files.begin()), files.end());
  return files;
}

std::string cell(const Process& run) {
  const std::string status = run.answer.value("status", "certified");
  return fmt::format("{:.2f}{}", run.seconds,
                     status != "certified" ? ", " + status
                     : run.exit_code != 0  ? ", unfinished"
                                           : "");
}

/// Checks the certificate that `solve` saves with these arguments, if it saves one.
std::string check_cell(const std::string& arguments) {
  const fs::path out = fs::temp_directory_path() / fmt::format("foster-bench-{}", getpid());
  std::optional<Process> checked;
  if (run_foster(fmt::format("solve {} --out '{}'", arguments, out.string()), 0).answer.contains("certificate"))
    checked = run_foster(fmt::format("check '{}'", out.string()), 0.2);
  fs::remove_all(out);
  if (checked && checked->answer["valid"] != true) throw std::runtime_error("an invalid certificate for " + arguments);
  return checked ? cell(*checked) : "";
}

}  // namespace

std::string commands_section(bool brief) {
  std::string text =
      "| Model | States | `solve` | `check` | `evaluate` | `drift` | `simulate` |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n";

  for (const auto& [name, path] : model_files(brief)) {
    const auto run = [&, file = path](std::string_view command) {
      return run_foster(fmt::format("{} '{}' --threads 2", command, file), 0.2);
    };
    const Process solved = run("solve");

    // The optimum's certificate for the same box, without the larger one that --out grows for its tables.
    std::string same_box;
    const Model model = load_model(path);
    for (const int i : solved.answer.contains("box") && !model.is_finite() ? model.x_slots() : std::vector<int>()) {
      const auto [least, most] = solved.answer["box"][model.state[i].name].get<std::pair<Int, Int>>();
      same_box += fmt::format("{}{}", same_box.empty() ? "--box " : ",", std::max(-least, most));
    }
    const std::string checked = check_cell(fmt::format("'{}' {}", path, same_box));
    const Process simulated = run("simulate --policy maxweight --steps 3e6");
    text += fmt::format("| {} | {} | {} | {} | {} | {} | {:.1f} |\n", name, solved.answer["states"].get<int>(),
                        cell(solved), checked, cell(run("evaluate --policy maxweight")),
                        cell(run("drift --policy maxweight")), 3 / simulated.seconds);
  }
  return text;
}

std::string methods_section(bool brief) {
  constexpr double tolerance = 1e-6;
  constexpr double patience = 4;  // times foster's own time, and at least a second
  constexpr double widest_for_lu = 1500;
  omp_set_num_threads(1);
  std::string text =
      "| Model | States | foster | Plain sweeps | Sparse LU |\n"
      "|---|--:|--:|--:|--:|\n";
  for (const auto& [name, path] : model_files(brief)) {
    const nlohmann::json solved = run_foster(fmt::format("solve '{}' --threads 2", path), 0).answer;
    if (!solved.contains("box")) continue;
    const Model model = load_model(path);
    Box box;
    for (const Variable& variable : model.state)
      box.push_back({solved["box"][variable.name][0], solved["box"][variable.name][1]});
    Patterns patterns(model, {});
    const Stencil stencil(patterns, box);

    const Budget clock;
    SolverPlan plan(stencil.space(), stencil.pace());
    plan.root = stencil.start();
    const Control control = Control::optimal();
    const double cost =
        solve_finite(stencil, control, plan, {}, homeward_policy(stencil, control, {}, nullptr), {tolerance}, {}).gain;
    const double seconds = clock.seconds();
    const auto ratio = [&, title = name](auto method) {
      const Budget budget{.max_seconds = std::max(1.0, patience * seconds)};
      const std::optional<double> found = method(stencil, tolerance, budget);
      if (found && std::abs(*found - cost) > 3 * tolerance * std::max(1.0, std::abs(cost)))
        throw std::runtime_error("the methods disagree on " + title);
      return found              ? fmt::format("{:.1f}", budget.seconds() / seconds)
             : budget.expired() ? fmt::format("over {:.0f}", budget.max_seconds / seconds)
                                : "fails";
    };
    const bool fits_lu = stencil.size() <= widest_for_lu * double(box[stencil.space().axis()].size());
    text += fmt::format("| {} | {} | {:.1f} ms | {} | {} |\n", name, stencil.size(), 1000 * seconds,
                        ratio(by_plain_sweeps), fits_lu ? ratio(by_sparse_lu) : "too large");
  }
  return text;
}

}  // namespace foster::bench
