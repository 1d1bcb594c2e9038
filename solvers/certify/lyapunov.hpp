#pragma once

#include "solvers/certify/family.hpp"

namespace foster {

/// Piecewise polynomials on a closed set, whose drift a linear program bounds on every cell.
class LyapunovFamily : public Family {
 public:
  /// Tries each candidate policy on the grid of one depth. `landmarks` is a box beyond which the model stops changing.
  /// Null if none works. Throws Rejected if there is no closed set.
  static std::unique_ptr<Family> find(Question& question, int depth, const Box& landmarks,
                                      std::span<const Question::Candidate> candidates);

  std::optional<Continuation> fit(const Request& request) override;
  const ClosedSet* closed() const override { return &closed_; }

 private:
  LyapunovFamily(Question& question, ClosedSet closed)
      : question_(question), closed_(std::move(closed)), lattice_(question.lattice(closed_)) {}

  bool works(const Box& landmarks);

  Question& question_;
  ClosedSet closed_;
  int degree_ = closed_.lyapunov_degree();
  Rational unit_ = closed_.cost_unit.is_zero() ? 1 : closed_.cost_unit;  // the programs count costs in this
  Lattice lattice_;
};

}  // namespace foster
