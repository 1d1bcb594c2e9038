#pragma once

#include <optional>
#include <vector>

#include "solvers/linear/elimination.hpp"
#include "solvers/linear/gcr.hpp"
#include "solvers/linear/line_chain.hpp"

namespace foster {

/// A chain with one closed class at several resolutions, which solves its equations in time linear in its size.
///
/// A merged state jumps at the mean of its members' rates, weighted by how long the chain stays in each. Plain means
/// would misjudge how often a queue is empty, and so how fast everything that waits for it moves.
/// Source: Horton and Leutenegger's multilevel method for the weights; for Poisson's equation, an aggregation W-cycle
///         inside generalised conjugate residuals.
template <class Real>
class Multilevel {
 public:
  /// The arguments must outlive this.
  Multilevel(const Hierarchy& hierarchy, const Budget& budget);

  void set_chain(const ChainRows& rows);
  /// Positive weights for each state. They start equal, and outlast a change of chain.
  void set_weights(const Vector& weights);
  Vector weights() const;
  /// One cycle toward the stationary law of the chain that also restarts, in a uniformly random state, at this rate.
  /// Gives the mean relative change that the coarse levels made, which is below 1.
  double improve_weights(double restart);

  /// Replaces b by an e with -Q e + gain = b, up to a residual of `reduction` times the length of b less its mean, and
  /// gives the gain. Single precision may stop sooner. If the method stalls, it gives nothing and leaves b alone, or
  /// with `must_answer` what it has.
  std::optional<double> poisson(Vector& b, double reduction, bool must_answer);

 private:
  using Values = std::vector<Real>;
  struct Level {
    LineChain<Real> chain;
    Values source;  // its share of the restarts; 0 where there is no state
    Values weight;
    Values b, e;  // on all but the finest
  };
  void merge_into(std::size_t depth);
  void spread_from(std::size_t depth, const Values& coarse, Real factor, Values& fine);
  void improve_weights(std::size_t depth, Real restart);
  void cycle(std::size_t depth, const Values& b, Values& e, Real& gain);
  void solve_coarsest_weights(double restart);
  Real solve_coarsest();
  Chain coarsest_chain(double restart) const;

  const Hierarchy& hierarchy_;
  const Budget& budget_;
  const LineKernels<Real>& kernels_ = LineKernels<Real>::best();
  std::vector<Level> levels_;
  std::vector<Slot> coarsest_slots_;
  std::optional<Elimination> coarsest_;  // once the levels are merged by the current weights
  Gcr<Real> gcr_;
};

}  // namespace foster
