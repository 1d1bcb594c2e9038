#include "solvers/linear/chain_solver.hpp"

#include <algorithm>
#include <cmath>

namespace foster {
namespace {

constexpr StateIndex always_direct_size = 600;
constexpr Int direct_cross_section = 8;
/// The work of elimination grows with the cube of the states across the box.
constexpr Int wide_cross_section = 400;
constexpr Int widest_cross_section = 2000;
/// The closed classes of a larger chain are looked for only once there is a sign of several.
constexpr StateIndex always_classified_size = 5'000;
constexpr double max_elimination_work = 2e10;
constexpr int max_law_cycles = 300;
constexpr int max_weight_cycles = 8;
/// Weights whose last change was below the first will do, and below the second need not follow the next chain.
constexpr double rough_weights = 0.25;
constexpr double fine_weights = 0.04;
constexpr double negligible_restart = 1e-100;
/// Below this, levels give the stationary law to absolute precision only.
constexpr double least_probability = 1e-15;
/// A chain that takes longer than 1e13 jumps to leave some set is, in doubles, a chain that never does.
constexpr double poisson_restart = 1e-13;

}  // namespace

SolverPlan::SolverPlan(const StateSpace& space, const Vector& pace) {
  direct =
      space.size() <= always_direct_size || space.size() <= direct_cross_section * space.box()[space.axis()].size();
  if (direct) return;
  const Int cross_section = space.size() / space.box()[space.axis()].size();
  can_eliminate = cross_section <= widest_cross_section;
  stalls_before_elimination = cross_section > wide_cross_section ? 3 : 0;
  hierarchy = std::make_shared<const Hierarchy>(space, pace);
  for (int i = 0; i < space.dimension(); ++i) {
    if (pace[i] > 0)
      weight_restart = std::min(weight_restart, 0.1 * pace[i] / std::pow(double(space.box()[i].size()), 2));
  }
}

void ChainSolver::forget_chain() {
  chain_.reset();
  classes_.reset();
  elimination_.reset();
  levels_have_chain_ = false;
}

const Chain& ChainSolver::chain() {
  if (!chain_) chain_ = rows_.assembled();
  return *chain_;
}

const Classes& ChainSolver::classes() {
  if (!classes_) classes_ = closed_classes(chain());
  plan_.may_split |= classes_->count() > 1;
  return *classes_;
}

void ChainSolver::hand_over() {
  if (single_levels_) plan_.weights = single_levels_->weights();
  if (double_levels_) plan_.weights = double_levels_->weights();
  single_levels_.reset();
  double_levels_.reset();
  levels_have_chain_ = false;
}

bool ChainSolver::eliminate(double restart) {
  if (!plan_.can_eliminate) return false;
  try {
    elimination_ = Elimination::well_rooted(chain(), {plan_.root, restart, max_elimination_work}, budget_);
    plan_.root = elimination_->root();
    plan_.direct = true;
  } catch (const OutOfBudget&) {
    if (!plan_.hierarchy || budget_.expired()) throw;
    plan_.can_eliminate = plan_.direct = false;
  }
  return plan_.direct;
}

template <class Real>
std::optional<double> ChainSolver::by_levels(std::optional<Multilevel<Real>>& levels, Vector& b, double reduction) {
  if (!levels) {
    hand_over();
    levels.emplace(*plan_.hierarchy, budget_).set_weights(std::exchange(plan_.weights, {}));
  }
  const auto settle_weights = [&](double enough) {
    for (int cycle = 0; cycle == 0 || (cycle < max_weight_cycles && weight_change_ > enough); ++cycle)
      weight_change_ = levels->improve_weights(plan_.weight_restart);
  };
  // A residual that shrinks fast shows that the chain has changed little.
  const double last_deviation = std::exchange(deviation_, mean_and_deviation(b).second);
  if (!std::exchange(levels_have_chain_, true)) {
    levels->set_chain(rows_);
    if (weight_change_ > fine_weights || deviation_ > 0.2 * last_deviation) settle_weights(rough_weights);
  }
  if (const std::optional<double> gain = levels->poisson(b, reduction, false)) return gain;
  // Most stalls come from weights that still lag the chain.
  settle_weights(fine_weights);
  return levels->poisson(b, reduction, false);
}

std::optional<double> ChainSolver::poisson(Vector& b, double reduction) {
  const bool classifies =
      plan_.direct || plan_.may_split || (rows_.size <= always_classified_size && !plan_.keeps_its_jumps);
  if (classifies && classes().count() > 1) return std::nullopt;
  if (plan_.direct && (elimination_ || eliminate(poisson_restart))) return elimination_->solve<double>(b);
  if (!plan_.needs_doubles && reduction >= single_reduction) {
    if (const std::optional<double> gain = by_levels(single_levels_, b, reduction)) return gain;
    if (classes().count() > 1) return std::nullopt;
    plan_.needs_doubles = true;
  }
  if (const std::optional<double> gain = by_levels(double_levels_, b, reduction)) return gain;
  if (classes().count() > 1) return std::nullopt;
  // A wide box is dear to eliminate, so the caller's sweeps get a few turns first.
  if (++plan_.stalls > plan_.stalls_before_elimination && eliminate(poisson_restart))
    return elimination_->solve<double>(b);
  if (const std::optional<double> gain = double_levels_->poisson(b, reduction, true)) return gain;
  const double mean = mean_and_deviation(b).first;
  std::ranges::fill(b, 0);
  return mean;
}

Vector ChainSolver::law(const Vector& guess, double precision) {
  const auto eliminated_law = [&] {
    const std::vector<long double> law = std::exchange(elimination_, std::nullopt)->law();
    return Vector(law.begin(), law.end());
  };
  plan_.root = classes().members.front();
  if (plan_.direct && eliminate(0)) return eliminated_law();

  chain_.reset();
  Multilevel<double> levels(*plan_.hierarchy, budget_);
  levels.set_chain(rows_);
  levels.set_weights(guess.empty() ? plan_.weights : guess);
  Vector law = levels.weights();
  double change = 1;
  for (int cycle = 0; cycle < max_law_cycles && !(change <= precision); ++cycle) {
    levels.improve_weights(negligible_restart);
    const Vector before = std::exchange(law, levels.weights());
    const double scale = 1 / sum_of(law.size(), [&](std::size_t i) { return law[i]; });
    change = 0;
    for (std::size_t i = 0; i < law.size(); ++i) {
      law[i] *= scale;
      change = std::max(std::abs(law[i] - before[i]) / (law[i] + least_probability), change);
    }
  }
  if (!(change <= precision)) {
    if (eliminate(0)) return eliminated_law();
    throw OutOfBudget("the stationary law did not converge");
  }
  for (StateIndex state = 0; state < rows_.size; ++state)
    law[state] *= classes_->of[state] == Classes::transient ? 0 : 1;
  return law;
}

double ChainSolver::refined_poisson(const Vector& cost, Vector& h) {
  h.assign(cost.size(), 0);
  double gain = 0;
  for (int pass = 0; pass < 2; ++pass) {
    Vector residual = cost;
    for (StateIndex state = 0; state < chain().size(); ++state) residual[state] += chain().drift(h, state) - gain;
    gain += poisson(residual, 1e-7).value();
    add_multiple(h, 1, residual);
  }
  return gain;
}

}  // namespace foster
