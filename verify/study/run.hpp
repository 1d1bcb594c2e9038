#pragma once

#include <string>
#include <vector>

#include "verify/report/report.hpp"
#include "verify/study/study.hpp"

namespace foster {

struct [[nodiscard]] StudyResult {
  Report report;                       // a finding for each job, in order
  std::vector<std::string> surprises;  // a line for each verdict that is not the expected one
  int unfinished = 0;                  // jobs left inconclusive when the budget ran out; these are no surprise
};

/// Whether a verdict is the one expected. A proof also meets an expectation of `supported`.
bool meets(Verdict found, Verdict expected);

/// "npg.drift on mm1", for each job that the store does not hold.
std::vector<std::string> missing_jobs(const Study& study, const Store& store);

/// Judges the jobs in parallel. Unless a time limit is reached, the findings do not depend on the number of threads.
/// Finished jobs and learning runs go to the store, and are not done again, even if a solver used up its `seconds`.
/// Throws InputError for a fault of a model.
StudyResult run_study(const Study& study, const Budget& budget = {}, const Store& store = {});

}  // namespace foster
