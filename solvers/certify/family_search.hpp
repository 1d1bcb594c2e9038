#pragma once

#include "solvers/certify/family.hpp"
#include "solvers/exact/truncation.hpp"

namespace foster {

/// Looks for what bounds the cost beyond a truncation.
class FamilySearch {
 public:
  /// The question must outlive this.
  explicit FamilySearch(Question& question) : question_(question) {}

  /// Looks for a Lyapunov function under the known rules and, if `unstable` is not null, for a proof of infinite cost:
  /// by turns, and on ever deeper grids. Null if there is no family.
  std::unique_ptr<Family> from_model(Patterns& patterns, std::optional<Certificate>* unstable);
  /// Looks under the policy of a solved truncation, extended outward. Null if there is none, or no choice of policy.
  std::unique_ptr<Family> from_solution(const Truncation& solved);
  /// The family that is only tested.
  std::unique_ptr<Family> tested(const Truncation& solved);

  /// Whether from_solution() has any chance.
  bool may_learn() const { return has_closed_set_ && has_choice(); }
  /// Why the searches have failed.
  const std::string& obstacle() const { return obstacle_; }

 private:
  bool has_choice() const;
  std::vector<Question::Candidate> extensions(const Truncation& solved, int depth) const;

  Question& question_;
  Box landmarks_;
  std::string obstacle_;
  bool has_closed_set_ = false;
};

}  // namespace foster
