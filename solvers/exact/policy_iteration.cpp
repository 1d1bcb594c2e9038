#include "solvers/exact/policy_iteration.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "solvers/linear/multichain.hpp"

namespace foster {
namespace {

constexpr int fewest_sweeps = 6;
constexpr int most_sweeps = 48;
constexpr StateIndex tiny_size = 100;
constexpr StateIndex small_size = 10'000;
constexpr int sweeps_after_a_stall = 400;
constexpr int most_iterations = 300;
constexpr int patience = 4;  // steps under one policy that fail to shrink the error

class Iteration {
 public:
  Iteration(const Stencil& stencil, const Control& control, SolverPlan& plan, const Budget& budget)
      : stencil_(stencil),
        control_(control),
        plan_(plan),
        budget_(budget),
        solver_({stencil.size(), std::bind_front(&Iteration::visit_jumps, this)}, plan, budget) {}

  FiniteSolution run(Vector h, RowTable first_policy, const IterationOptions& options) {
    alternatives_ = options.alternatives;
    tolerance_ = options.tolerance;
    unit_ = options.unit;
    const bool is_cold = h.empty();
    best_.h = std::move(h);
    best_.h.resize(stencil_.size());
    // A small chain that mixes fast is solved by sweeps in less time than its equations take to set up.
    const bool is_small = stencil_.size() < small_size && (plan_.direct || !control_.is_fixed());
    const bool is_solved = is_small && stencil_.size() > tiny_size && sweep(most_sweeps);
    if (!first_policy.empty() && !control_.is_fixed() && !is_solved) {
      Control first{std::move(first_policy)};
      bellman_residual(stencil_, first, best_.h, residual_);
      best_.weights = std::move(first.fixed);
      correct(0.01);
      sweep(fewest_sweeps);
    }
    if (control_.is_fixed() && !is_small && is_cold) sweep(fewest_sweeps);
    const int first_stalls = plan_.stalls;
    double least_error = infinity;
    int sweeps = fewest_sweeps;
    for (int iteration = 0, idle = 0;; ++iteration) {
      budget_.check_time();
      const double last_error = best_.error;
      const bool changed = best_.gains.empty() ? improve() : improve_several_classes();
      const double enough = options.tolerance * std::max(unit_, std::abs(best_.gain));
      const double size = largest_size(best_.h);
      const bool moved_on = changed && best_.error > 1e-15 * size * stencil_.fastest_rate();
      idle = moved_on || best_.error < 0.7 * least_error ? 0 : idle + 1;
      least_error = moved_on ? best_.error : std::min(least_error, best_.error);
      if (best_.error <= enough || idle >= patience || iteration >= most_iterations ||
          !std::isfinite(best_.bracket.width()))
        break;
      if (best_.gains.empty() && best_.bracket.upper <= options.low_enough) break;
      const double needed = std::clamp(0.2 * enough / best_.error, ChainSolver::single_reduction, 0.1);
      const bool settled = !changed || (control_.is_fixed() && alternatives_.empty());
      const bool crawls = best_.error > 0.3 * last_error;
      correct(settled ? needed : std::max(needed, crawls ? 0.1 : 0.03));
      // Only elimination gives a policy's gain exactly.
      best_.is_given_up =
          options.least_gain > -infinity && !chosen_.empty() &&
          (!best_.gains.empty() || plan_.stalls > first_stalls || (plan_.direct && best_.gain < options.least_gain));
      if (best_.is_given_up) break;
      sweeps = std::clamp(crawls ? 2 * sweeps : sweeps / 4, fewest_sweeps, most_sweeps);
      if (!settled && needed < 1e-2) sweep(sweeps);
    }
    solver_.hand_over();
    return std::move(best_);
  }

 private:
  /// Measures the residual and the error, and takes up the greedy policy. Says whether that is a new one.
  bool improve() {
    auto [bracket, changed] =
        control_.is_fixed()
            ? Improvement{bellman_residual(stencil_, control_, best_.h, residual_), best_.weights.empty()}
            : improve_policy(stencil_, control_, best_.h, residual_, best_.weights);
    if (best_.weights.empty()) best_.weights = control_.fixed;
    if (changed) solver_.forget_chain();
    if (!alternatives_.empty()) {
      changed |= take_up(better_alternatives());
      const auto [least, most] = std::ranges::minmax(residual_);
      if (std::isfinite(bracket.width())) bracket = {least, most};
    }
    best_.preference.clear();
    best_.bracket = bracket;
    best_.error = bracket.width();
    if (std::isfinite(best_.error)) best_.gain = std::clamp(best_.gain, bracket.lower, bracket.upper);
    return changed;
  }

  bool improve_several_classes() {
    bool gain_can_fall = false;
    bool changed = take_up({});
    if (!control_.is_fixed()) {
      row_values(stencil_, best_.h, best_.preference);
      gain_can_fall = rank_by_gain_first();
      RowTable weights = greedy_weights(stencil_, control_, best_.preference);
      changed |= weights != best_.weights;
      best_.weights = std::move(weights);
    }
    if (changed) solver_.forget_chain();
    best_.bracket = bellman_residual(stencil_, {best_.weights}, best_.h, residual_);
    Vector excess = residual_;
    add_multiple(excess, -1, best_.gains);
    best_.error = gain_can_fall || !std::isfinite(best_.bracket.width()) ? infinity : 2 * largest_size(excess);
    return changed;
  }

  /// Replaces each state's row values by their ranks: by the drift of the gain first, and then by value.
  /// Says whether the gain can fall anywhere.
  bool rank_by_gain_first() {
    const RowTable drifts = row_drifts(stencil_, best_.gains);
    const RowTable steepest = greedy_weights(stencil_, control_, drifts);
    const double noise = 1e-12 * largest_size(best_.gains) * stencil_.fastest_rate();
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
  /// for every few sweeps, and a sweep costs a hundredth as much.
  /// It goes on past `sweeps` for as long as it narrows the bracket faster than policies would, and says whether
  /// that met the tolerance.
  bool sweep(int sweeps) {
    if (!best_.gains.empty() || stencil_.fastest_rate() == 0) return false;
    const double step = 0.9 / stencil_.fastest_rate();
    double width = 0;
    bool is_narrow = false;
    for (int count = 0; !is_narrow; ++count) {
      const Bracket bracket = bellman_residual(stencil_, control_, best_.h, residual_);
      better_alternatives();
      add_multiple(best_.h, step, residual_);
      if (count % fewest_sweeps != 0) continue;
      budget_.check_time();
      const double before = std::exchange(width, bracket.width());
      is_narrow = width <= tolerance_ * std::max(unit_, std::abs(bracket.lower));
      if (count >= sweeps && !(width < (stencil_.size() < small_size ? 0.85 : 0.6) * before)) break;
    }
    for_each_index(best_.h.size(),
                   [h = best_.h.data(), origin = best_.h[stencil_.start()]](std::size_t i) { h[i] -= origin; });
    return is_narrow;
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
    replaced_.clear();
    for (const Alternative* alternative : chosen_) replaced_[alternative->state] = alternative;
    solver_.forget_chain();
    return true;
  }

  /// The chain of the current policy, where an alternative takes the place of a state's own jumps.
  void visit_jumps(StateIndex first, StateIndex end, const ChainRows::Take& take) const {
    const ChainRows plain = stencil_.rows(best_.weights);
    const std::ranges::subrange replaced(replaced_.lower_bound(first), replaced_.lower_bound(end));
    if (replaced.empty()) return plain.visit(first, end, take);
    Vector rates;
    plain.visit(first, end, [&](Jumps jumps) {
      rates.assign(jumps.rates.begin(), jumps.rates.end());
      for (auto entry = replaced_.lower_bound(jumps.first);
           entry != replaced_.end() && entry->first < jumps.first + std::ssize(rates); ++entry)
        rates[entry->first - jumps.first] = 0;
      jumps.rates = rates;
      take(jumps);
    });
    for (const auto& [state, alternative] : replaced) {
      for (const auto& [to, rate] : alternative->jumps) take({state, {&rate, 1}, to});
    }
  }

  void correct(double reduction) {
    const int stalls = plan_.stalls;
    if (const std::optional<double> gain = solver_.poisson(residual_, reduction)) {
      best_.gain = *gain;
      best_.gains.clear();
    } else {
      best_.gains = multichain_poisson(solver_.chain(), solver_.classes(), residual_, plan_, budget_);
      best_.gain = best_.gains[stencil_.start()];
    }
    const double origin = best_.h[stencil_.start()] + residual_[stencil_.start()];
    for_each_index(best_.h.size(), [h = best_.h.data(), e = residual_.data(), origin](std::size_t i) {
      h[i] = (h[i] + e[i]) - origin;
    });
    if (plan_.stalls > stalls && !plan_.direct) sweep(sweeps_after_a_stall);
  }

  const Stencil& stencil_;
  const Control& control_;
  SolverPlan& plan_;
  const Budget& budget_;
  double tolerance_ = 0;
  double unit_ = 0;
  std::span<const Alternative> alternatives_;
  std::vector<const Alternative*> chosen_;
  std::map<StateIndex, const Alternative*> replaced_;  // the best of those for each state
  FiniteSolution best_;
  Vector residual_;
  ChainSolver solver_;
};

}  // namespace

RowTable FiniteSolution::preferences(const Stencil& stencil) const {
  RowTable values = preference;
  if (values.empty()) row_values(stencil, h, values);
  return values;
}

FiniteSolution solve_finite(const Stencil& stencil, const Control& control, SolverPlan& plan, Vector h,
                            RowTable first_policy, const IterationOptions& options, const Budget& budget) {
  return Iteration(stencil, control, plan, budget).run(std::move(h), std::move(first_policy), options);
}

}  // namespace foster
