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
  bool is_hopeless() const override { return is_roomy_ && has_failed_; }
  bool leave_more_room() override { return closed_.has_varying_rates && !std::exchange(is_roomy_, true); }

 private:
  LyapunovFamily(Question& question, ClosedSet closed)
      : question_(question), closed_(std::move(closed)), lattice_(question.lattice(closed_)) {}

  bool works(const Box& landmarks);

  Question& question_;
  ClosedSet closed_;
  int power_ = closed_.lyapunov_degree() - 1;  // of |x|_1, by which the drift must fall
  int degree_ = 0;
  bool has_failed_ = false;
  bool is_roomy_ = false;  // the drift must fall by one more power, as it can where rates grow
  Rational unit_ = closed_.cost_unit.is_zero() ? 1 : closed_.cost_unit;  // the programs count costs in this
  Lattice lattice_;
};

}  // namespace foster
