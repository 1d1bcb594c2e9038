#pragma once

#include <memory>
#include <optional>

#include "solvers/linear/multilevel.hpp"
#include "solvers/linear/vectors.hpp"

namespace foster {

/// What all the chains on one state space share: its levels, and what solving them has taught so far.
struct SolverPlan {
  SolverPlan(const StateSpace& space, const Vector& pace);

  std::shared_ptr<const Hierarchy> hierarchy;  // null if elimination is cheap
  bool direct = false;                         // elimination is cheap, or the levels have failed
  bool can_eliminate = true;                   // until it proves too costly
  bool needs_doubles = false;                  // the levels have failed in single precision
  int stalls = 0;                              // of the levels in double precision
  int stalls_before_elimination = 0;
  bool may_split = false;        // some chain has had several closed classes
  bool keeps_its_jumps = false;  // the chains differ only in their rates, and the first had one closed class
  /// Slow beside the time to cross the box, so that the weights follow the stationary law where it has mass.
  double weight_restart = 1;
  Vector weights;       // of the last solver's levels
  StateIndex root = 0;  // a state that the last chain visited often
};

/// Solves the equations of a chain by elimination or by levels, as the plan says. Where the levels stall it changes
/// the plan.
class ChainSolver {
 public:
  /// The plan, the budget and whatever the rows read must outlive this.
  ChainSolver(ChainRows rows, SolverPlan& plan, const Budget& budget)
      : rows_(std::move(rows)), plan_(plan), budget_(budget) {}

  /// Call this when the rows have changed.
  void forget_chain();
  const Chain& chain();
  const Classes& classes();

  /// Replaces b by an e with -Q e + gain = b, up to a residual of about `reduction` times the length of b less its
  /// mean, and gives the gain. The caller judges the result by its own residual.
  /// If it finds several closed classes, it gives nothing and leaves b alone.
  std::optional<double> poisson(Vector& b, double reduction);
  /// The h with  cost + Q h = gain,  to nearly full precision, for a chain with one closed class. Gives the gain.
  double refined_poisson(const Vector& cost, Vector& h);
  /// The stationary law of a chain with one closed class, each entry to about this relative precision.
  /// `guess` may be empty.
  Vector law(const Vector& guess, double precision);
  /// Frees the levels, and leaves their weights in the plan for the next solver.
  void hand_over();

  /// The least reduction that single precision is used for.
  static constexpr double single_reduction = 1e-3;

 private:
  template <class Real>
  std::optional<double> by_levels(std::optional<Multilevel<Real>>& levels, Vector& b, double reduction);
  bool eliminate(double restart);

  ChainRows rows_;
  SolverPlan& plan_;
  const Budget& budget_;
  std::optional<Chain> chain_;
  std::optional<Classes> classes_;
  std::optional<Elimination> elimination_;
  std::optional<Multilevel<float>> single_levels_;
  std::optional<Multilevel<double>> double_levels_;
  bool levels_have_chain_ = false;
  double weight_change_ = 1;
  double deviation_ = 0;  // of the last right side
};

}  // namespace foster
