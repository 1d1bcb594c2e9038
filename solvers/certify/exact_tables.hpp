#pragma once

#include "lib/policy/table.hpp"
#include "solvers/certify/question.hpp"
#include "solvers/linear/long_digits.hpp"

namespace foster {

/// Relative values in as many digits as a chain needs: with two wells they may span hundreds.
///
/// It solves the problem that is discounted at a tiny rate d. Its values V have residual d V, which is nearly the gain
/// from each state, however many closed classes there are. The digits double, and d shrinks, until that is narrow.
class ExactTables {
 public:
  using IsNarrow = std::function<bool(double lower, double upper)>;

  /// The arguments must outlive this. Throws OutOfBudget if the problem is too large.
  ExactTables(Question& question, const Stencil& stencil, IsNarrow is_narrow);

  /// A jump out of the box pays `beyond` and restarts at the start. With none, gains may differ from state to state.
  void solve(const std::function<Rational(const Point&)>& beyond);

  std::vector<Rational> values;                    // 0 at the start
  std::vector<Rational> lower_gains, upper_gains;  // empty unless they are needed
  Interval bounds;                                 // on the cost from the start
  /// The minimiser's choices.
  PolicyTable policy() const;

 private:
  void build(const std::function<Rational(const Point&)>& beyond);
  void tell_gains_apart(const std::vector<mpf_class>& gains);
  double max_work() const;

  Question& question_;
  const Stencil& stencil_;
  IsNarrow is_narrow_;
  EndingProblem problem_{192};
  mpf_class discount_;
};

}  // namespace foster
