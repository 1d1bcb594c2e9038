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
/// A chain that takes longer than 1e13 jumps to leave some set is, in doubles, a chain that never does.
constexpr double poisson_restart = 1e-13;

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

SolverPlan::SolverPlan(const StateSpace& space, const Vector& pace) {
  direct =
      space.size() <= always_direct_size || space.size() <= direct_cross_section * space.box()[space.axis()].size();
  if (!direct) hierarchy = aggregate(space, pace);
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
  if (!levels_) levels_.emplace(chain_, plan_.hierarchy, false, budget_);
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

Vector ChainSolver::law(Vector guess) {
  const auto eliminated_law = [&] {
    const std::vector<long double> law = std::exchange(elimination_, std::nullopt)->law();
    return Vector(law.begin(), law.end());
  };
  plan_.root = closed_classes(chain_).members.front();
  if (plan_.direct && eliminate(0)) return eliminated_law();

  const StateIndex size = chain_.size();
  if (guess.empty()) guess.assign(size, 1.0 / size);
  Vector residual(size);
  double fastest = 0;
  for (StateIndex from = 0; from < size; ++from) {
    fastest = std::max(fastest, chain_.out_rate(from));
    chain_.for_each_jump(from, [&](StateIndex to, double rate) {
      residual[to] += guess[from] * rate;
      residual[from] -= guess[from] * rate;
    });
  }
  // Each direction gives back its mass through the guess, whose own image is known, so that the total stays 1.
  const Vector minus_guess_image = residual;
  Multilevel levels(chain_, plan_.hierarchy, true, budget_);
  const auto cycle = [&](const Vector& r, Vector& z, Vector& w) {
    levels.propose(r, z, w);
    const double mass = sum(z);
    add_multiple({z.data(), guess.size()}, -mass, guess);
    add_multiple(w, mass, minus_guess_image);
  };
  Vector law = guess;
  law.push_back(0);
  if (!iterate(cycle, law, residual, 1e-14 * fastest)) {
    if (eliminate(0)) return eliminated_law();
    if (std::sqrt(dot(residual, residual)) > 1e-11 * fastest) throw OutOfBudget("the stationary law did not converge");
  }
  law.pop_back();
  for (double& probability : law) probability = std::max(probability, 0.0);
  return law;
}

}  // namespace foster
