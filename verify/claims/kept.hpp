#pragma once

// Long runs and grades, which claims share through the store.

#include "solvers/learn/grade.hpp"
#include "solvers/learn/ppo.hpp"
#include "verify/claims/claim.hpp"
#include "verify/claims/curves.hpp"

namespace foster {

/// Tells a run from any other, in a store.
std::string run_description(const std::string& environment, const std::string& settings);
/// Throws OutOfBudget if the run was cut short.
LearningRun finished(const PpoResult& result, const Budget& budget);
/// The run that the trial's store holds under this description, or else that of `learn`.
LearningRun kept_run(const Trial& trial, const std::string& description, const std::function<LearningRun()>& learn);

/// A policy's grade, from the trial's store if it is there.
Grade kept_grade(const Trial& trial, const PolicyPtr& policy, GradeOptions options);

}  // namespace foster
