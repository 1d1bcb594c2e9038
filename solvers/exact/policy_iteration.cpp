#include "solvers/exact/policy_iteration.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/linear/multichain.hpp"

namespace foster {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int sweeps_between_policies = 100;
constexpr int patience = 4;  // steps under one policy that fail to shrink the error

double largest_size(const Vector& values) {
  double largest = 0;
  for (const double value : values) largest = std::isnan(value) ? infinity : std::max(largest, std::abs(value));
  return largest;
}

class Iteration {
 public:
  Iteration(const Stencil& stencil, const Control& control, SolverPlan& plan, const Budget& budget)
      : stencil_(stencil), control_(control), plan_(plan), budget_(budget) {}

  FiniteSolution run(Vector h, RowTable first_policy, const IterationOptions& options) {
    alternatives_ = options.alternatives;
    best_.h = std::move(h);
    best_.h.resize(stencil_.size());
    if (!first_policy.empty() && !control_.is_fixed()) {
      bellman_residual(stencil_, {first_policy}, best_.h, residual_);
      adopt(std::move(first_policy));
      correct(1e-3);
      sweep();
    }
    double least_error = infinity;
    for (int idle = 0;; ++best_.iterations) {
      budget_.check_time();
      const bool changed = improve();
      const double enough = options.tolerance * std::max(1.0, std::abs(best_.gain));
      best_.converged = best_.error <= enough;
      const double size = largest_size(best_.h);
      const bool moved_on = changed && best_.error > 1e-15 * size * stencil_.fastest_rate();
      idle = moved_on || best_.error < 0.7 * least_error ? 0 : idle + 1;
      least_error = moved_on ? best_.error : std::min(least_error, best_.error);
      if (best_.converged || idle >= patience || best_.iterations >= options.max_iterations || size == infinity) break;
      const double needed = std::clamp(0.2 * enough / best_.error, 1e-9, 0.1);
      const bool settled = !changed || (control_.is_fixed() && alternatives_.empty());
      correct(settled ? needed : std::max(needed, 0.03));
      if (!settled && needed < 1e-2) sweep();
    }
    return std::move(best_);
  }

 private:
  /// Measures the residual and the error, and takes up the greedy policy. Says whether that is a new one.
  bool improve() {
    RowTable weights;
    bool gain_can_fall = false;
    if (!control_.is_fixed()) {
      row_values(stencil_, best_.h, best_.preference);
      if (!best_.gains.empty()) gain_can_fall = rank_by_gain_first();
      weights = greedy_weights(stencil_, control_, best_.preference);
    } else if (best_.weights.empty()) {
      weights = control_.fixed;
    }
    bool changed = !weights.empty() && weights != best_.weights;
    if (changed) adopt(std::move(weights));

    if (best_.gains.empty()) {
      Bracket bracket = bellman_residual(stencil_, control_, best_.h, residual_);
      if (!alternatives_.empty()) {
        changed |= take_up(better_alternatives());
        const auto [least, most] = std::ranges::minmax(residual_);
        if (std::isfinite(bracket.width())) bracket = {least, most};
      }
      best_.error = bracket.width();
      if (std::isfinite(best_.error)) best_.gain = std::clamp(best_.gain, bracket.lower, bracket.upper);
    } else {
      changed |= take_up({});
      bellman_residual(stencil_, {best_.weights}, best_.h, residual_);
      Vector excess = residual_;
      add_multiple(excess, -1, best_.gains);
      best_.error = gain_can_fall ? infinity : 2 * largest_size(excess);
    }
    return changed;
  }

  /// Replaces each state's row values by their ranks: by the drift of the gain first, and then by value.
  /// Says whether the gain can fall anywhere.
  bool rank_by_gain_first() {
    const RowTable drifts = row_drifts(stencil_, best_.gains);
    const RowTable steepest = greedy_weights(stencil_, control_, drifts);
    const double noise = 1e-12 * std::max(1.0, largest_size(best_.gains)) * stencil_.fastest_rate();
    const RowTable values = best_.preference;
    bool can_fall = false;
    for (const Run& run : stencil_.runs()) {
      const auto rows = int(run.pattern->rows.size());
      for (StateIndex k = 0; k < run.length; ++k) {
        double least_drift = 0;
        for (int row = 0; row < rows; ++row) {
          const std::int64_t own = run.entry(row, k);
          least_drift += steepest[own] * drifts[own];
          best_.preference[own] = 0;
          for (int other_row = 0; other_row < rows; ++other_row) {
            const std::int64_t other = run.entry(other_row, k);
            const bool same_gain = std::abs(drifts[other] - drifts[own]) <= noise;
            best_.preference[own] += (same_gain ? values[other] < values[own] : drifts[other] < drifts[own]) ? 1 : 0;
          }
        }
        can_fall |= least_drift < -noise;
      }
    }
    return can_fall;
  }

  /// Value iteration. An improvement that must travel from state to state goes one step for each policy, but also one
  /// for every few sweeps, and a sweep costs a few thousandths as much.
  void sweep() {
    if (!best_.gains.empty() || stencil_.fastest_rate() == 0) return;
    const double step = 0.9 / stencil_.fastest_rate();
    for (int count = 0; count < sweeps_between_policies; ++count) {
      bellman_residual(stencil_, control_, best_.h, residual_);
      better_alternatives();
      add_multiple(best_.h, step, residual_);
    }
    const double origin = best_.h[stencil_.start()];
    for (double& value : best_.h) value -= origin;
  }

  /// Lowers the residual wherever an alternative can, and lists those that did, the best of each state last.
  std::vector<const Alternative*> better_alternatives() {
    std::vector<const Alternative*> better;
    for (const Alternative& alternative : alternatives_) {
      const double value = alternative.cost + alternative.drift(best_.h);
      if (value >= residual_[alternative.state]) continue;
      residual_[alternative.state] = value;
      better.push_back(&alternative);
    }
    return better;
  }

  bool take_up(std::vector<const Alternative*> chosen) {
    if (chosen == chosen_) return false;
    chosen_ = std::move(chosen);
    forget_chain();
    return true;
  }

  Chain with_alternatives(Chain plain) const {
    if (chosen_.empty()) return plain;
    std::vector<const Alternative*> of_state(plain.size());
    for (const Alternative* alternative : chosen_) of_state[alternative->state] = alternative;
    Chain chain;
    for (StateIndex from = 0; from < plain.size(); ++from) {
      if (of_state[from] == nullptr) {
        plain.for_each_jump(from, [&](StateIndex to, double rate) { chain.add(to, rate); });
      } else {
        for (const auto& [to, rate] : of_state[from]->jumps) chain.add(to, rate);
      }
      chain.end_row();
    }
    return chain;
  }

  void adopt(RowTable weights) {
    best_.weights = std::move(weights);
    forget_chain();
  }

  void forget_chain() {
    solver_.reset();
    chain_ = {};
  }

  void correct(double reduction) {
    if (chain_.size() == 0) {
      chain_ = with_alternatives(stencil_.chain(best_.weights));
      classes_ = closed_classes(chain_);
      solver_.emplace(chain_, plan_, budget_);
    }
    if (classes_.count() == 1) {
      for (double& value : residual_) value -= best_.gain;
      best_.gain += solver_->poisson(residual_, reduction);
      best_.gains.clear();
    } else {
      best_.gains = multichain_poisson(chain_, classes_, residual_, plan_, budget_);
      best_.gain = best_.gains[stencil_.start()];
    }
    const double origin = best_.h[stencil_.start()] + residual_[stencil_.start()];
    for (std::size_t i = 0; i < residual_.size(); ++i) best_.h[i] = (best_.h[i] + residual_[i]) - origin;
  }

  const Stencil& stencil_;
  const Control& control_;
  SolverPlan& plan_;
  const Budget& budget_;
  std::span<const Alternative> alternatives_;
  std::vector<const Alternative*> chosen_;
  FiniteSolution best_;
  Vector residual_;
  Chain chain_;  // of best_.weights, once needed
  Classes classes_;
  std::optional<ChainSolver> solver_;
};

}  // namespace

FiniteSolution solve_finite(const Stencil& stencil, const Control& control, SolverPlan& plan, Vector h,
                            RowTable first_policy, const IterationOptions& options, const Budget& budget) {
  return Iteration(stencil, control, plan, budget).run(std::move(h), std::move(first_policy), options);
}

}  // namespace foster
