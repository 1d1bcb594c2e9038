#include "verify/study/run.hpp"

#include <omp.h>

#include <algorithm>

#include "lib/base/files.hpp"
#include "lib/traffic/roads.hpp"
#include "verify/claims/survey.hpp"
#include "verify/parallel.hpp"
#include "verify/report/results.hpp"

namespace foster {
namespace {

Finding judge(const Job& job, const Budget& whole, const Store& store) {
  Budget budget = whole;
  budget.on_progress = [&](std::string_view line) {
    whole.progress(fmt::format("{} on {}: {}", job.claim->id, job.model.name, line));
  };
  const PulseScope scope(budget);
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
  finding.model = job.title();
  finding.statement = job.claim->statement;
  finding.rule = job.claim->rule;
  finding.command = job.command();
  return finding;
}

/// All that a finding depends on. It is reused only by the very program that made it.
std::string job_description(const Study& study, const Job& job) {
  static const std::size_t program = std::hash<std::string>()(read_file(program_file()));
  return fmt::format("{:x} {} {}\n{}\n{}\n{}", program, has_sumo(), study.limits, job.command(),
                     identity_of_policy(job.settings.fallback), identity_of(job.model));
}

}  // namespace

bool meets(Verdict found, Verdict expected) {
  return found == expected || (found == Verdict::proved && expected == Verdict::supported);
}

std::vector<std::string> missing_jobs(const Study& study, const Store& store) {
  std::vector<std::string> missing;
  for (const Job& job : study.jobs) {
    if (!store.find(job_description(study, job)))
      missing.push_back(fmt::format("{} on {}", job.claim->id, job.title()));
  }
  return missing;
}

StudyResult run_study(const Study& study, const Budget& budget, const Store& store) {
  const std::size_t count = study.jobs.size();
  Budget share = budget;
  share.max_bytes /= double(std::clamp<std::size_t>(count, 1, omp_get_max_threads()));
  std::vector<Finding> findings(count);
  std::vector<char> ended_late(count);
  for_each_in_parallel(count, [&](std::size_t k) {
    const std::string description = job_description(study, study.jobs[k]);
    const std::optional<std::string> kept = store.find(description);
    findings[k] = kept ? parse_results(*kept).findings.at(0) : judge(study.jobs[k], share, store);
    ended_late[k] = char(!kept && budget.expired());
    if (!kept && ended_late[k] == 0) store.keep(description, render_results({.findings = {findings[k]}}));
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
  result.report = {study.name, study.description, std::move(findings), study.highlights};
  return result;
}

}  // namespace foster
