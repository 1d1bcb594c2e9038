#include "solvers/certify/finite_bounds.hpp"

#include <algorithm>
#include <cmath>

#include "lib/check/rejected.hpp"

namespace foster {
namespace {

constexpr int most_passes = 10'000;

/// Lowers side * gains until its drift is surely not negative under any row that may be used. A state never goes below
/// all of its successors, so within a closed class the gain stays exactly constant.
Vector made_monotone(const Stencil& stencil, const RowTable* used, Vector gains, int side) {
  for (double& gain : gains) gain *= side;
  const double step = 1e-11 * largest_size(gains);
  bool changed = true;
  for (int pass = 0; changed; ++pass) {
    require(pass < most_passes, "the gains of the closed classes could not be told apart");
    changed = false;
    for (const Run& run : stencil.runs()) {
      for (StateIndex k = 0; k < run.length; ++k) {
        double& own = gains[run.first + k];
        const auto rows = int(run.pattern->rows.size());
        // A fixed policy is one blend of the rows; the minimiser may take any alone.
        for (int choice = 0; choice < (used != nullptr ? 1 : rows); ++choice) {
          double drift = 0;
          double size = 0;
          double rate = 0;
          double lowest = own;
          const auto add = [&](const Pattern::Row& row, double share) {
            for (const Pattern::Term& term : row.terms) {
              const double there = gains[stencil.target(stencil.links(run)[term.jump], k)];
              const double weight = stencil.value(run, term.weight, k);
              size += weight * std::abs(there - own);
              if (share == 0) continue;
              drift += share * weight * (there - own);
              rate += share * weight;
              lowest = std::min(lowest, there);
            }
          };
          add(run.pattern->common, 1);
          for (int row = 0; row < rows; ++row)
            add(run.pattern->rows[row], used != nullptr ? (*used)[run.entry(row, k)] : row == choice ? 1 : 0);
          if (drift >= 1e-12 * size || lowest == own) continue;
          own = std::max(lowest, own + (drift - 2e-12 * size) / rate - step);
          changed = true;
        }
      }
    }
  }
  for (double& gain : gains) gain *= side;
  return gains;
}

}  // namespace

Vector flushed(Vector values) {
  for (double& value : values) value = std::abs(value) < 1e-90 ? 0 : value;
  return values;
}

void leave_room_for_rounding(const Stencil& stencil, const Control& control, SolverPlan& plan, int side,
                             FiniteSolution& solution, const Budget& budget) {
  // The checker rounds each difference, and doubles round each value.
  constexpr double of_differences = 2e-13;
  constexpr double of_values = 4e-16;
  ChainSolver solver(stencil.rows(solution.weights), plan, budget);
  const Control policy{solution.weights};
  Vector& h = solution.h;
  Vector room;
  bellman_residual(stencil, policy, Vector(h.size()), room);
  for (StateIndex state = 0; state < stencil.size(); ++state) {
    double size = of_differences * std::abs(room[state]);
    solver.chain().for_each_jump(state, [&](StateIndex to, double rate) {
      size += rate * (of_differences * std::abs(h[to] - h[state]) + of_values * std::abs(h[state]));
    });
    room[state] = side * size;
  }
  Vector residual;
  for (int round = 0; round < 3; ++round) {
    bellman_residual(stencil, policy, h, residual);
    add_multiple(residual, 1, room);
    if (!solver.poisson(residual, 1e-6)) return;
    const double origin = residual[stencil.start()];
    for (std::size_t state = 0; state < h.size(); ++state) h[state] += residual[state] - origin;
  }
  h = flushed(std::move(h));
  bellman_residual(stencil, control, h, residual);
  add_multiple(residual, 0.25, room);
  const auto [least, most] = std::ranges::minmax(residual);
  solution.bracket = {least, most};
}

void add_gain_tables(const Truncation& whole, Certificate& certificate) {
  const Stencil& stencil = whole.stencil;
  const FiniteSolution& solution = whole.solution;
  const Vector gains = flushed(solution.gains);
  certificate.tables["upper gains"] = made_monotone(stencil, &solution.weights, gains, -1);
  const Vector& lower = certificate.tables["lower gains"] =
      made_monotone(stencil, whole.control.is_fixed() ? &solution.weights : nullptr, gains, 1);

  // An action that raises the gain may have a low residual, which enough of the gain added to h makes up for.
  Vector h = solution.h;
  Vector residual;
  for (double multiple = 1; multiple < 1e9; multiple *= 2) {
    bellman_residual(stencil, whole.control, h, residual);
    add_multiple(residual, -1, lower);
    if (std::ranges::min(residual) >= -solution.error - 1e-7 * largest_size(gains)) break;
    add_multiple(h, multiple, gains);
  }
  certificate.tables["lower"] = flushed(std::move(h));
}

Vector hitting_times(const Stencil& stencil, const RowTable& weights, SolverPlan& plan, const Vector& exit_values,
                     const Budget& budget) {
  ChainSolver solver(stencil.rows(weights), plan, budget);

  const Classes& classes = solver.classes();
  require(classes.count() == 1 && classes.of[stencil.start()] == 0, "the start is not hit again from every state");
  Vector exit_rate(stencil.size());
  stencil.for_each_exit(
      weights, [&](StateIndex state, StateIndex exit, double rate) { exit_rate[state] += rate * exit_values[exit]; });
  // Poisson's equation for a cost gives a function with drift  gain - cost.  A cost of -1 at the start alone has the
  // gain -law(start), so the right multiple of its function, added to that for the exits, has drift -1 elsewhere.

  Vector spike(stencil.size());
  spike[stencil.start()] = -1;
  Vector times;
  Vector toward_start;
  const double exit_gain = solver.refined_poisson(exit_rate, times);
  const double start_gain = solver.refined_poisson(spike, toward_start);
  require(start_gain < 0, "the start is hit too rarely");
  add_multiple(times, (1 + exit_gain) / -start_gain, toward_start);
  const double origin = times[stencil.start()];
  for (double& time : times) time -= origin;
  return flushed(std::move(times));
}

}  // namespace foster
