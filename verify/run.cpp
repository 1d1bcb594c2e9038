#include "verify/run.hpp"

#include <omp.h>

#include <algorithm>

#include "lib/base/files.hpp"
#include "verify/claims/assumptions.hpp"
#include "verify/parallel.hpp"
#include "verify/report/results.hpp"

namespace foster {
namespace {

Finding judge(const Job& job, const Budget& whole, const Store& store) {
  const double started = whole.seconds();
  Budget budget = whole;
  budget.on_progress = [&](std::string_view line) {
    whole.progress(fmt::format("{} on {}: {}", job.claim->id, job.model.name, line));
  };
  Finding finding;
  try {
    budget.check_time();
    finding = job.claim->judge({job.model, job.settings, budget, store});
  } catch (const AssumptionFails& failure) {
    finding.summary = fmt::format("The claim does not apply: {}.", failure.what());
  } catch (const OutOfBudget& error) {
    finding.summary = fmt::format("Not judged: {}.", error.what());
  }
  finding.id = job.claim->id;
  finding.model = job.model.title();
  finding.statement = job.claim->statement;
  finding.rule = job.claim->rule;
  finding.command = job.command();
  finding.seconds = whole.seconds() - started;
  return finding;
}

/// A finding is reused only by the very program that made it. One that is inconclusive may have lacked time, and is not
/// kept.
Finding judge_or_find(const Job& job, const Budget& budget, const Store& store) {
  static const std::size_t program = std::hash<std::string>()(read_file("/proc/self/exe"));
  const std::string description = fmt::format("{:x}\n{}\n{}", program, job.command(), identity_of(job.model));
  if (const std::optional<std::string> kept = store.find(description)) return parse_results(*kept).findings.at(0);
  Finding finding = judge(job, budget, store);
  if (finding.verdict != Verdict::inconclusive && !budget.expired())
    store.keep(description, render_results({.findings = {finding}}));
  return finding;
}

}  // namespace

bool meets(Verdict found, Verdict expected) {
  return found == expected || (found == Verdict::proved && expected == Verdict::supported);
}

StudyResult run_study(const Study& study, const Budget& budget, const Store& store) {
  const double started = budget.seconds();
  const std::size_t count = study.jobs.size();
  Budget share = budget;
  share.max_bytes /= double(std::clamp<std::size_t>(count, 1, omp_get_max_threads()));
  std::vector<Finding> findings(count);
  std::vector<char> ended_late(count);
  for_each_in_parallel(count, [&](std::size_t k) {
    findings[k] = judge_or_find(study.jobs[k], share, store);
    ended_late[k] = char(budget.expired());
  });

  StudyResult result;
  for (std::size_t k = 0; k < count; ++k) {
    Finding& finding = findings[k];
    const std::optional<Verdict>& expected = study.jobs[k].expected;
    if (ended_late[k] != 0 && finding.verdict == Verdict::inconclusive) {
      ++result.unfinished;
    } else if (expected && !meets(finding.verdict, *expected)) {
      finding.summary += fmt::format(" The study expected the verdict '{}'.", to_string(*expected));
      result.surprises.push_back(fmt::format("{} on {} is {}, but the study expects {}", finding.id, finding.model,
                                             to_string(finding.verdict), to_string(*expected)));
    }
  }
  result.report = {study.name, study.description, budget.seconds() - started, std::move(findings)};
  return result;
}

}  // namespace foster
