#pragma once

#include "lib/check/certificate.hpp"
#include "lib/check/table.hpp"
#include "lib/policy/rule.hpp"
#include "solvers/certify/closed_set.hpp"
#include "solvers/exact/problem.hpp"

namespace foster {

/// A problem, in the forms that the searches for a proof share.
struct Question {
  /// The model and the problem must outlive this.
  Question(const Model& asked_model, const Problem& asked_problem, const Budget& budget);

  /// A certificate with the question and a closed set filled in.
  Certificate draft(Certificate::Theorem theorem, const ClosedSet& closed) const;
  Grid grid(int depth) const { return make_grid(model, ranges, depth); }
  /// A lattice for linear programs, which proves nothing.
  Lattice lattice(const ClosedSet& closed) { return {mixer, closed.domain, {}}; }
  const Budget& budget() { return mixer.moves().budget(); }

  /// A policy that may be stable far out, and the rule that stands for it in a saved policy.
  struct Candidate {
    Conduct conduct;
    PolicyPtr inner;         // null if the policy is the one in question
    PolicyPtr acting;        // `inner` under the threshold, if there is one; or the policy in question
    bool stands_in = false;  // for a black box, so that the cost is that of another policy than the one in question
  };

  /// The policy in question, or rules to try for a bound on the best.
  std::vector<Candidate> candidates() const;
  /// The model's rules, and then each action for ever if they are few.
  std::vector<Candidate> rules() const;
  Candidate candidate(const std::shared_ptr<Rule>& rule) const;
  /// Whether nothing is known of how the policy in question acts far out.
  bool is_about_black_box() const { return problem.policy && !conduct.rule && model.action_count() > 1; }

  const Model& model;
  const Problem& problem;
  Mixer mixer;
  Box ranges;       // that the variables are likely to keep to
  Conduct conduct;  // all that the policy, or any of the class, may do
};

/// Runs a search for a proof, and gives the reason if it fails. A fault of the model is such a reason too, since the
/// state that shows it may be unreachable.
std::optional<std::string> try_to_prove(const std::function<void()>& search);

}  // namespace foster
