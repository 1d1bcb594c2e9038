#pragma once

#include "lib/check/certificate.hpp"
#include "lib/check/lattice.hpp"
#include "lib/check/table.hpp"

namespace foster {

/// A certificate with its question read afresh: what each theorem starts from.
class Argument {
 public:
  Argument(const Certificate& given, const Budget& budget, ProofSource source);

  /// Each throws Rejected if the certificate has no such part, or it does not fit.
  const Rational& constant(const std::string& name) const;
  std::optional<Rational> jump() const;
  const Piecewise& function(const std::string& name, const Domain& domain) const;
  std::span<const double> table(const std::string& name) const;
  std::span<const Rational> exact_table(const std::string& name) const;

  /// All that the policy in question, or any policy of the class, may do.
  Conduct conduct() const;
  Actors actors() const { return {policy.get(), threshold ? &*threshold : nullptr}; }
  /// The policy in question, or else the one of the class that the certificate names.
  PolicyPtr bounding_policy() const;
  /// Checks that the domain holds the start and is closed under a conduct.
  Regularity close_domain(const Conduct& conduct);
  /// Checks that each state leads to the next with positive probability, and if `direction` is not empty that the same
  /// holds when all are moved by any positive multiple of it.
  void check_path(std::span<const Point> states, const Point& direction = {});

  const Certificate& certificate;
  Model written;  // as its text has it, which is what policies read
  Model model;    // paying the measure, if there is one
  std::optional<Expression> lyapunov;
  Mixer mixer;
  PolicyPtr policy;
  std::optional<Threshold> threshold;
  ProofSource proofs;
  Lattice lattice;
};

/// The oracle of the points origin + k direction for all k >= 0. Throws Rejected if a test parts them.
struct AlongRay {
  const Point& origin;
  const Point& direction;  // empty for the origin alone
  bool operator()(const Test& test) const;
};

/// Whether a jump takes states that differ by `direction` to states that do.
bool keeps_direction(const Jump& jump, const Point& direction);

Piecewise scaled(Piecewise f, const Rational& factor);

/// Checks that rates and jumps are bounded, and that the cost grows like |x|_1^(k - 1) or faster, for h of degree k.
/// Then the drift of h averages to 0 in any stationary regime of finite cost.
void check_drift_averages_to_zero(Argument& argument, Lattice& lattice, const Regularity& regularity,
                                  const Piecewise& h);

/// The theorems. Each throws Rejected.
Conclusion conclude_bounds(Argument& argument);
Conclusion conclude_polynomial_bounds(Argument& argument);
Conclusion conclude_unstable(Argument& argument);
Conclusion conclude_drift(Argument& argument);
Conclusion conclude_no_drift(Argument& argument);

/// The condition that an expression has drift at most -epsilon |x|_1 + constant.
Condition drift_condition(const Model& model, const Domain& domain, const Expression& lyapunov, Conduct conduct);

}  // namespace foster
