#include "solvers/linear/chain_solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foster {
namespace {

constexpr StateIndex always_direct_size = 600;
constexpr Int direct_cross_section = 8;
constexpr double max_elimination_work = 2e10;
constexpr int gcr_steps = 25;
constexpr int max_gcr_rounds = 20;
constexpr int max_law_cycles = 300;
constexpr double negligible_restart = 1e-100;
/// Below this, levels give the stationary law to absolute precision only.
constexpr double least_probability = 1e-15;
/// A chain that takes longer than 1e13 jumps to leave some set is, in doubles, a chain that never does.
constexpr double poisson_restart = 1e-13;

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

SolverPlan::SolverPlan(const StateSpace& space, const Vector& pace) {
  direct =
      space.size() <= always_direct_size || space.size() <= direct_cross_section * space.box()[space.axis()].size();
  if (direct) return;
  hierarchy = aggregate(space, pace);
  for (int i = 0; i < space.dimension(); ++i) {
    if (pace[i] > 0)
      weight_restart = std::min(weight_restart, 0.1 * pace[i] / std::pow(double(space.box()[i].size()), 2));
  }
}

bool ChainSolver::eliminate(double restart) {
  if (!plan_.can_eliminate) return false;
  try {
    elimination_ = Elimination::well_rooted(chain_, {plan_.root, restart, max_elimination_work}, budget_);
    plan_.root = elimination_->root();
    plan_.direct = true;
  } catch (const OutOfBudget&) {
    if (plan_.hierarchy.empty() || budget_.expired()) throw;
    plan_.can_eliminate = plan_.direct = false;
  }
  return plan_.direct;
}

/// Restarted GCR. False if a round fails to halve the residual.
bool ChainSolver::iterate(const Gcr::Propose& propose, Vector& x, Vector& residual, double enough) {
  const auto timed = [&](const Vector& r, Vector& z, Vector& w) {
    budget_.check_time();
    propose(r, z, w);
  };
  double length = std::sqrt(dot(residual, residual));
  for (int round = 0; round < max_gcr_rounds && length > enough; ++round) {
    const double before = std::exchange(length, gcr_.run(timed, x, residual, enough, gcr_steps));
    if (length > enough && !(length < before / 2)) return false;
  }
  return length <= enough;
}

double ChainSolver::poisson(Vector& b, double reduction) {
  if (plan_.direct && (elimination_ || eliminate(poisson_restart))) return elimination_->solve<double>(b);
  if (!levels_) {
    const int cycles = plan_.weights.empty() ? 4 : 1;
    levels_.emplace(chain_, plan_.hierarchy, std::move(plan_.weights));
    for (int cycle = 0; cycle < cycles; ++cycle) levels_->improve_weights(plan_.weight_restart);
    plan_.weights = levels_->weights();
  }
  Vector x(b.size() + 1);
  x.back() = sum(b) / double(b.size());
  Vector residual = b;
  for (double& value : residual) value -= x.back();
  const auto cycle = [&](const Vector& r, Vector& z, Vector& w) { levels_->propose(r, z, w); };
  if (!iterate(cycle, x, residual, reduction * std::sqrt(dot(residual, residual))) && eliminate(poisson_restart)) {
    return elimination_->solve<double>(b);
  }
  std::copy_n(x.begin(), b.size(), b.begin());
  return x.back();
}

Vector ChainSolver::law(Vector guess, double precision) {
  const auto eliminated_law = [&] {
    const std::vector<long double> law = std::exchange(elimination_, std::nullopt)->law();
    return Vector(law.begin(), law.end());
  };
  const Classes classes = closed_classes(chain_);
  plan_.root = classes.members.front();
  if (plan_.direct && eliminate(0)) return eliminated_law();

  Multilevel levels(chain_, plan_.hierarchy, guess.empty() ? plan_.weights : std::move(guess));
  Vector& law = levels.weights();
  for (double& probability : law) probability = std::max(probability, negligible_restart);
  double change = 1;
  for (int cycle = 0; cycle < max_law_cycles && !(change <= precision); ++cycle) {
    budget_.check_time();
    const Vector before = law;
    levels.improve_weights(negligible_restart);
    change = 0;
    for (std::size_t i = 0; i < law.size(); ++i)
      change = std::max(std::abs(law[i] - before[i]) / (law[i] + least_probability), change);
  }
  if (!(change <= precision)) {
    if (eliminate(0)) return eliminated_law();
    throw OutOfBudget("the stationary law did not converge");
  }
  for (StateIndex state = 0; state < chain_.size(); ++state)
    law[state] *= classes.of[state] == Classes::transient ? 0 : 1;
  return std::move(law);
}

}  // namespace foster
