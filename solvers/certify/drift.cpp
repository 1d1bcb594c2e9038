#include "solvers/certify/drift.hpp"

#include <array>

#include "solvers/certify/box_drift.hpp"

namespace foster {

std::string_view to_string(DriftResult::Status status) {
  constexpr std::array names{"inconclusive", "estimated", "certified", "refuted"};
  return names[std::size_t(status)];
}

DriftResult check_drift(const Model& model, const Problem& problem, const DriftOptions& options, const Budget& budget) {
  const double started = budget.seconds();
  DriftResult result;
  try {
    result = estimate_drift(model, problem, options, budget);
  } catch (const OutOfBudget& error) {
    result.note = error.what();
  }
  result.seconds = budget.seconds() - started;
  return result;
}

}  // namespace foster
