#pragma once

#include <span>
#include <vector>

#include "lib/base/budget.hpp"
#include "solvers/linear/chain.hpp"

namespace foster {

/// A sparse LU factorisation of -Q that removes states one by one and takes each pivot as the sum of the rates that
/// remain. With no subtraction, it is accurate whatever the rates' sizes.
///
/// Needs:  every state reaches the root, which is removed last.
/// Source: Grassmann, Taksar and Heyman's elimination, in Eigen's approximate minimum degree order.
class Elimination {
 public:
  struct Options {
    StateIndex root = 0;
    /// Each state also jumps to the root at this share of its total rate, which bounds the solution's size.
    double restart = 0;
    /// Multiply-adds, past which the constructor throws OutOfBudget.
    double max_work = infinity;
  };
  Elimination(const Chain& chain, const Options& options, const Budget& budget);
  /// Moves the root to a state that the chain visits often, since solve() loses the digits of 1 / law(root).
  static Elimination well_rooted(const Chain& chain, Options options, const Budget& budget);

  StateIndex root() const { return order_.back(); }
  /// The stationary law, each entry to relative precision. Long doubles hold tails down to 1e-4900.
  std::vector<long double> law() const;
  /// Solves -Q e + gain = b, with e(root) = 0, in place, and returns the gain.
  template <class Real>
  Real solve(std::span<Real> b) const;

 private:
  template <class Real>
  std::vector<Real> forward(std::span<const Real> b) const;

  std::vector<StateIndex> order_;
  Chain lower_;  // row k: the multiples of earlier rows that were added to it
  Chain upper_;  // row k: its jumps to later states, once the earlier are removed
  Vector pivot_;
  Vector mass_;  // the elimination applied to a vector of ones
};

}  // namespace foster
