// --sweep and --seeds: one command many times, with a table and a plot of the answers.
#include <fmt/format.h>
#include <omp.h>

#include <charconv>

#include "lib/base/format.hpp"
#include "lib/sim/batch_means.hpp"
#include "verify/commands/commands.hpp"
#include "verify/parallel.hpp"
#include "verify/quoting.hpp"

namespace foster::commands {
namespace {

constexpr std::int64_t most_runs = 10'000;

struct Sweep {
  std::string name;                     // empty with no --sweep
  std::vector<std::string> values{""};  // as TOML
  std::int64_t seeds = 1;

  explicit Sweep(const Arguments& arguments) : seeds(arguments.count("--seeds", 1, most_runs).value_or(1)) {
    if (!arguments.has("--sweep")) return;
    const std::string text = arguments.text("--sweep");
    const Entry document = text.find('[') == std::string::npos ? Entry() : parse_document({"--sweep", text});
    if (arguments.all("--sweep").size() > 1 || document.children.size() != 1)
      throw InputError("--sweep takes one parameter and a list, as in \"load=[0.5,0.7,0.9]\"");
    const Entry& list = document.children[0].as(Entry::Kind::array);
    if (list.children.empty() || std::ssize(list.children) * seeds > most_runs)
      list.place.fail("a sweep takes from 1 to {} runs", most_runs);
    name = list.key;
    values.clear();
    for (const Entry& value : list.children) values.push_back(toml_text(value));
  }

  /// Where the k-th value goes on an axis: at itself if all are numbers, and else at its turn.
  std::vector<double> positions(std::string& label) const {
    std::vector<double> numbers(values.size());
    bool are_numbers = true;
    for (std::size_t k = 0; k < values.size(); ++k)
      are_numbers &=
          std::from_chars(values[k].data(), values[k].data() + values[k].size(), numbers[k]).ec == std::errc();
    if (!are_numbers) std::iota(numbers.begin(), numbers.end(), 1);
    label = are_numbers ? name : "the row of " + name;
    return numbers;
  }
};

/// The runs of each value in turn. Every model is loaded first, so that a bad value costs no time.
std::vector<Arguments> runs_of(const Arguments& arguments, const Sweep& sweep) {
  std::vector<Arguments> runs;
  for (const std::string& value : sweep.values) {
    Arguments run = arguments;
    if (!sweep.name.empty()) {
      run.options["--set"].push_back(sweep.name + "=" + value);
      std::erase_if(run.options["--set"], [&](const std::string& setting) {
        return &setting != &run.options["--set"].back() && setting.starts_with(sweep.name + "=");
      });
      run.loaded.reset();
      run.model();
    }
    for (std::int64_t k = 0; k < sweep.seeds; ++k) {
      run.loaded.reset();  // each thread has its own
      if (arguments.has("--seeds"))
        run.options["--seed"] = {std::to_string(arguments.count("--seed", 0).value_or(1) + k)};
      if (arguments.has("--out"))
        run.options["--out"] = {std::filesystem::path(arguments.text("--out")) /
                                fmt::format("run-{}", runs.size() + 1)};
      runs.push_back(run);
    }
  }
  return runs;
}

/// For a run of `simulate` or `learn`, which has no status of its own.
std::string sampled_status(const Json& run, ExitCode code) {
  if (code != answered) return "unfinished";
  if (run["cost"]["value"].is_null()) return "diverges";
  return run["cost"]["lower"].is_null() && run.value("graded_by", Json()) != "evaluate" ? "unsettled" : "finite";
}

/// The fields of a run that go in the table, with their headings.
std::vector<std::pair<std::string, Json>> cells_of(const Json& run, ExitCode code, const Sweep& sweep,
                                                   const std::string& value) {
  std::vector<std::pair<std::string, Json>> cells;
  if (!sweep.name.empty()) cells.emplace_back(sweep.name, value);
  for (const char* key : {"seed", "status", "epsilon", "constant"}) {
    if (run.contains(key)) cells.emplace_back(key, run[key]);
  }
  const char* main = run.contains("cost") ? "cost" : "growth";
  if (run.contains(main))
    cells.insert(cells.end(),
                 {{main, run[main]["value"]}, {"lower", run[main]["lower"]}, {"upper", run[main]["upper"]}});
  if (run.contains("cost") && !run.contains("status")) cells.emplace_back("status", sampled_status(run, code));
  for (const Json& at : run.value("at", Json::array()))
    cells.emplace_back(fmt::format("V({})", at["state"].get<std::string>()), at["value"]);
  const Json measures = run.value("measures", Json::object());
  for (const auto& [text, mean] : measures.items()) cells.emplace_back("mean of " + text, mean["value"]);
  return cells;
}

std::string cell_text(const std::string& heading, const Json& cell) {
  if (!cell.is_number_float()) return cell.is_string() ? cell.get<std::string>() : cell.is_null() ? "-" : cell.dump();
  if (heading == "lower" || heading == "epsilon") return format_down(cell);
  return heading == "upper" || heading == "constant" ? format_up(cell) : fmt::format("{:.6g}", cell.get<double>());
}

Plot plot_runs(const Json& runs, const Sweep& sweep) {
  const char* main = runs[0].contains("cost") ? "cost" : runs[0].contains("growth") ? "growth" : "epsilon";
  const std::string name = runs[0].value("model", "junction");
  Plot plot{name, "seed", main};
  const std::vector<double> positions = sweep.name.empty() ? std::vector<double>() : sweep.positions(plot.x_label);
  Series& series = plot.series.emplace_back(
      Series{.style = sweep.seeds > 1 ? Series::Style::points : Series::Style::line_and_points});
  for (std::size_t k = 0; k < runs.size(); ++k) {
    const Json figure = runs[k][main].is_object() ? runs[k][main] : Json{{"value", runs[k][main]}};
    const auto number = [&](const char* key) {
      return figure.value(key, Json()).is_null() ? std::nan("") : figure[key].get<double>();
    };
    series.x.push_back(positions.empty() ? runs[k]["seed"].get<double>() : positions[k / sweep.seeds]);
    series.y.push_back(number("value"));
    if (std::isnan(series.y.back())) plot.caption = name + ", without the runs that have no value";
    series.lower.push_back(number("lower"));
    series.upper.push_back(number("upper"));
  }
  return plot;
}

/// The mean cost over the seeds of each value, if every one is finite.
std::string mean_lines(const Json& runs, const Sweep& sweep) {
  std::string lines;
  for (std::size_t v = 0; v < sweep.values.size() && sweep.seeds > 1 && runs[0].contains("cost"); ++v) {
    std::vector<double> costs;
    for (std::int64_t k = 0; k < sweep.seeds; ++k) {
      const Json& run = runs[v * sweep.seeds + k];
      if (sampled_status(run, answered) == "finite") costs.push_back(run["cost"]["value"]);
    }
    if (std::ssize(costs) == sweep.seeds)
      lines += fmt::format("mean cost{}: {}\n", sweep.name.empty() ? "" : " at " + sweep.values[v],
                           sampled_text(mean_interval(costs)));
  }
  return lines;
}

}  // namespace

Answer run_repeatedly(const Command& command, const Arguments& arguments) {
  const Sweep sweep(arguments);
  std::vector<Arguments> runs = runs_of(arguments, sweep);
  Draft draft(arguments, nullptr, {"runs.csv", "runs.svg"});

  // A trajectory takes one thread, so several run at once. An exact solver takes them all, and SUMO takes the process.
  const bool at_once = command.name == "simulate" || command.name == "learn";
  const double sharing = at_once ? std::min<double>(omp_get_max_threads(), double(runs.size())) : 1;
  std::vector<Answer> answers(runs.size());
  const auto run = [&](std::size_t k) {
    runs[k].memory_share = 1 / sharing;
    try {
      if (interrupted) throw OutOfBudget("it was interrupted");
      answers[k] = command.run(std::exchange(runs[k], {}));
      answers[k] = {answers[k].code, "", answers[k].json, answers[k].warnings};
    } catch (const OutOfBudget& error) {
      answers[k] = {unfinished, "", {}, {fmt::format("run {}: {}", k + 1, error.what())}};
    } catch (const InputError& error) {
      if (sweep.name.empty()) throw;
      throw InputError("with {}={}: {}", sweep.name, sweep.values[k / sweep.seeds], error.what());
    }
  };
  if (at_once) for_each_in_parallel(runs.size(), run);
  for (std::size_t k = 0; k < runs.size() && !at_once; ++k) run(k);

  Answer all{.json = Json::array()};
  std::vector<std::vector<std::string>> rows;
  std::string csv;
  for (std::size_t k = 0; k < answers.size(); ++k) {
    all.code = std::max(all.code, answers[k].code);
    std::ranges::move(answers[k].warnings, std::back_inserter(all.warnings));
    if (answers[k].json.is_null()) continue;
    all.json.push_back(answers[k].json);
    if (answers[k].code != answered && answers[k].json["note"].is_string())
      all.warnings.push_back(fmt::format("run {}: {}", k + 1, answers[k].json["note"].get<std::string>()));
    const auto cells = cells_of(answers[k].json, answers[k].code, sweep, sweep.values[k / sweep.seeds]);
    std::vector<std::string> headings;
    std::vector<std::string> shown;
    std::vector<std::string> saved;
    for (const auto& [heading, cell] : cells) {
      headings.push_back(heading);
      shown.push_back(cell_text(heading, cell));
      saved.push_back(cell.is_string() ? cell.get<std::string>() : cell.is_null() ? "" : cell.dump());
    }
    if (rows.empty()) csv = csv_line(rows.emplace_back(headings));
    rows.push_back(shown);
    csv += csv_line(saved);
  }
  all.text = aligned(rows);
  const bool is_whole = all.json.size() == answers.size();
  if (all.code == answered) all.text += mean_lines(all.json, sweep);
  if (!draft.saves()) return all;
  draft.save("runs.csv", csv);
  draft.save("result.json", all.json_lines());
  if (is_whole) draft.draw("runs.svg", plot_runs(all.json, sweep));
  std::ranges::move(draft.answer.warnings, std::back_inserter(all.warnings));
  all.text += fmt::format("saved in {}, with a folder for each run\n", arguments.text("--out"));
  return all;
}

}  // namespace foster::commands
