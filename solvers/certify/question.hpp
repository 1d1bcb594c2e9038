#pragma once

#include "lib/check/certificate.hpp"
#include "solvers/certify/closed_set.hpp"
#include "solvers/exact/problem.hpp"

namespace foster {

/// A problem, in the forms that the searches for a proof share.
struct Question {
  /// The model and the problem must outlive this. Throws Rejected if the model cannot be certified at all.
  Question(const Model& asked_model, const Problem& asked_problem, const Budget& budget);

  /// A certificate with the question and a closed set filled in.
  Certificate draft(Certificate::Theorem theorem, const ClosedSet& closed) const;
  /// A lattice for linear programs, which proves nothing.
  Lattice lattice(const ClosedSet& closed) { return {mixer, closed.domain, {}}; }
  const Budget& budget() { return mixer.moves().budget(); }

  /// A policy that may be stable far out, and the rule that stands for it in a saved policy.
  struct Candidate {
    Conduct conduct;
    PolicyPtr inner;  // null if the policy is the one in question
  };
  /// The policy in question, or rules to try for a bound on the best.
  std::vector<Candidate> candidates() const;

  const Model& model;
  const Problem& problem;
  Mixer mixer;
  Conduct conduct;  // all that the policy, or any of the class, may do
};

/// Runs a search for a proof, and gives the reason if it fails. A fault of the model is such a reason too, since the
/// state that shows it may be unreachable.
std::optional<std::string> try_to_prove(const std::function<void()>& search);

}  // namespace foster
