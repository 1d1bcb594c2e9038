#include "lib/base/files.hpp"
#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"
#include "verify/cli/terminal.hpp"
#include "verify/report/results.hpp"
#include "verify/run.hpp"

namespace foster::cli {
namespace {

/// For all the claims on a model of unknown size. A study, or a claim asked for by name, takes as long as it needs.
constexpr double first_look_seconds = 60;

std::string verdict_table(const Report& report) {
  std::vector<std::vector<std::string>> rows{{"claim", "model", "verdict", "what was found"}};
  for (const Finding& finding : report.findings)
    rows.push_back({finding.id, finding.model, std::string(to_string(finding.verdict)), finding.summary});
  return aligned(rows);
}

}  // namespace

int run_verify(const Arguments& arguments) {
  const Study study = load_study(arguments.subject, arguments.all("--claim"), arguments.all("--set"));
  const bool first_look = study.of_one_model && !arguments.has("--claim");
  const Budget budget = arguments.budget(first_look ? first_look_seconds : Budget().max_seconds);
  const std::filesystem::path folder = arguments.text("--out", "foster-report");
  prepare_folder(folder);

  const StudyResult result = run_study(study, budget, Store(folder / "work"));

  clear_progress();
  const bool as_json = arguments.has("--json");
  fmt::print("{}", as_json ? render_results(result.report) : verdict_table(result.report));
  write_report(result.report, folder);
  if (!as_json) fmt::print("\nreport: {}\n", (folder / "report.html").string());
  std::fflush(stdout);
  for (const std::string& surprise : result.surprises) fmt::print(stderr, "foster: {}\n", surprise);
  if (result.unfinished > 0) {
    fmt::print(stderr, "foster: the limit of {:g} s left {} of {} unfinished; raise --max-seconds\n",
               budget.max_seconds, result.unfinished, study.jobs.size());
  }
  return !result.surprises.empty() ? unexpected : result.unfinished > 0 ? unfinished : answered;
}

}  // namespace foster::cli
