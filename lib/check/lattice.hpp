#pragma once

#include <functional>
#include <string>

#include "lib/check/envelope.hpp"
#include "lib/check/flow.hpp"
#include "lib/check/growth.hpp"
#include "lib/check/mixture.hpp"
#include "lib/check/positivity.hpp"
#include "lib/check/tails.hpp"

namespace foster {

/// The statement  cost_weight c + drift of `drifting` + `standing` + norm_weight |x|_1^norm_power + constant >= 0,
/// for every state of a domain that is outside a box, and everything that a conduct may do there.
struct Condition {
  Conduct conduct;
  Rational cost_weight;
  Piecewise drifting;  // either may be empty, for 0
  Piecewise standing;
  Rational norm_weight;
  int norm_power = 1;
  Rational constant;
  Box outside;  // empty for the whole domain
  /// Instead of `drifting`: minus an expression of the model, which need not be piecewise on the grid.
  std::optional<Expression> minus_drifting;
};

/// Supplies the proof, stored under a name, that some inequalities hold on a region. It is not trusted.
using ProofSource = std::function<const Proof&(const std::string& name, const Region&, const Inequalities&)>;

/// Proves conditions on a closed set of a model's states.
class Lattice {
 public:
  /// The mixer and the domain must outlive this. `prefix` starts the names of its proofs.
  Lattice(Mixer& mixer, const Domain& domain, ProofSource proofs, std::string prefix = "");

  /// Checks that the conduct never leaves the domain, meets no fault in it and is tame there, whatever the draws.
  /// `jump` is a claimed bound for Tails::jump, if jumps do not scale. Call this first. Throws Rejected.
  Regularity check_closed(const Conduct& conduct, const std::optional<Rational>& jump);
  /// Throws Rejected unless the condition holds, for a conduct that does no more than the closed one.
  void check(const std::string& name, const Condition& condition);

  const Tails& tails() const { return tails_; }
  const Domain& domain() const { return domain_; }
  Mixer& mixer() { return mixer_; }
  Flows& flows() { return flows_; }

  /// Without observations, "any action" is each action alone, whose cells are far fewer than those of all together.
  /// These are the actions to take one by one, or else just `together`.
  std::vector<int> cases(const Conduct& conduct) const;
  static constexpr int together = -1;

  struct Cell {
    int position = 0;               // of its piece in the domain
    std::vector<Mixture> mixtures;  // of polynomial moves; none if it is not in the domain, or not outside the box
  };
  Cell cell(Probe& probe, const Conduct& conduct, const Box& outside, int action) {
    return cell(probe, {mixer_, Envelopes::Ratios::cleared}, conduct, outside, action);
  }

  /// The drifts of one condition's function that have been worked out.
  using Drifts = std::map<std::pair<const Flow*, int>, Polynomial>;
  /// The left side of a condition times the mixture's total, less the errors of the tails.
  Polynomial left_side(const Condition& condition, Drifts& known, Probe& probe, int position, const Mixture& mixture);

 private:
  using Visit = std::function<std::vector<Polynomial>(Probe&, int position, const Mixture&)>;
  struct View {
    Mixer& mixer;
    Envelopes::Ratios ratios;
  };

  Cell cell(Probe& probe, View view, const Conduct& conduct, const Box& outside, int action);
  void cover(const std::string& name, View view, const Conduct& conduct, const Box& outside, int action,
             const Visit& visit);
  void check_tails(const Conduct& conduct, const std::optional<Rational>& jump);
  Polynomial drift(const Condition& condition, Drifts& known, Probe& probe, int position, const Move& move);

  Mixer& mixer_;
  const Model& model_;
  const Domain& domain_;
  ProofSource proofs_;
  std::string prefix_;
  Flows flows_;
  Envelopes envelopes_;
  Tails tails_;
};

}  // namespace foster
