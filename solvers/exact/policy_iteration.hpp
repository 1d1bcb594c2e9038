#pragma once

#include "solvers/exact/bellman.hpp"
#include "solvers/linear/chain_solver.hpp"

namespace foster {

/// One more way for the minimiser to act in a state, beside the stencil's.
struct Alternative {
  StateIndex state = 0;
  double cost = 0;
  std::vector<std::pair<StateIndex, double>> jumps;

  double drift(const Vector& h) const {
    double sum = 0;
    for (const auto& [to, rate] : jumps) sum += rate * (h[to] - h[state]);
    return sum;
  }
};

struct IterationOptions {
  double tolerance = 1e-9;  // on the bracket's width, over max(unit, |gain|)
  double unit = 0;
  std::span<const Alternative> alternatives;
  double low_enough = -infinity;  // it also stops once no residual is above this
  /// If finite, it gives up once the alternatives are seen to bring the gain below this, close a class of their own, or
  /// stall the solver.
  double least_gain = -infinity;
};

struct [[nodiscard]] FiniteSolution {
  Vector h;         // relative values, 0 at the start state
  double gain = 0;  // the average cost from the start state
  /// Bounds the gain's error, and every state's residual less its gain.
  double error = infinity;

  Vector gains;              // from each state, where they may differ; otherwise empty
  RowTable preference;       // where the gains differ: the rank of each row
  bool is_given_up = false;  // so that the rest is of no use
  Bracket bracket;           // of the last residual
  RowTable weights;          // how often the policy uses each row

  /// The minimiser takes the row where this is least.
  RowTable preferences(const Stencil& stencil) const;
};

/// Solves gain = c + Q h on a stencil, minimising over the actions wherever the control allows.
///
/// This is policy iteration in correction form: each step solves Poisson's equation for the residual, under the greedy
/// policy and only as accurately as that policy deserves. With several closed classes it follows Howard's rule: first
/// lower the gain, then the relative value.
///
/// `h` is a guess, or empty. `first_policy`, if not empty, is evaluated first in place of the greedy one.
FiniteSolution solve_finite(const Stencil& stencil, const Control& control, SolverPlan& plan, Vector h,
                            RowTable first_policy, const IterationOptions& options, const Budget& budget);

}  // namespace foster
