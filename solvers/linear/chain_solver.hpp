#pragma once

#include <optional>

#include "solvers/linear/gcr.hpp"
#include "solvers/linear/multilevel.hpp"

namespace foster {

/// What all the chains on one state space share: its levels, and what solving them has taught so far.
struct SolverPlan {
  SolverPlan(const StateSpace& space, const Vector& pace);

  std::vector<Aggregation> hierarchy;
  bool direct = false;        // elimination is cheap, or the levels have failed
  bool can_eliminate = true;  // until it proves too costly
  /// Slow beside the time to cross the box, so that the weights follow the stationary law where it has mass.
  double weight_restart = 1;
  Vector weights;       // of the last chain's levels
  StateIndex root = 0;  // a state that the last chain visited often
};

/// Solves the equations of a chain with one closed class, by elimination or by levels as the plan says. Where the
/// levels stall it changes the plan.
class ChainSolver {
 public:
  /// The arguments must outlive this.
  ChainSolver(const Chain& chain, SolverPlan& plan, const Budget& budget)
      : chain_(chain), plan_(plan), budget_(budget) {}

  /// Replaces b by an e with -Q e + gain = b, up to a residual of `reduction` times the length of b less its mean,
  /// and returns the gain. The caller judges the result by its own residual.
  double poisson(Vector& b, double reduction);
  /// The stationary law, each entry to about this relative precision. `guess` may be empty.
  Vector law(Vector guess, double precision);

 private:
  bool iterate(const Gcr::Propose& propose, Vector& x, Vector& residual, double enough);
  bool eliminate(double restart);

  const Chain& chain_;
  SolverPlan& plan_;
  const Budget& budget_;
  std::optional<Elimination> elimination_;
  std::optional<Multilevel> levels_;
  Gcr gcr_;
};

}  // namespace foster
