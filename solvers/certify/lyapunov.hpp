#pragma once

#include <memory>

#include "solvers/certify/question.hpp"

namespace foster {

/// A policy, a closed set and a family of piecewise polynomials in which some G >= 0 makes  c + drift of G  fall far
/// out.
class LyapunovFamily {
 public:
  /// Tries each candidate policy on the grid of one depth. `landmarks` is a box beyond which the model stops changing.
  /// Null if none works. Throws Rejected if there is no closed set.
  static std::unique_ptr<LyapunovFamily> find(Question& question, int depth, const Box& landmarks);

  struct Sample {
    Point state;
    double weight = 0;
  };
  /// The member with  cost_weight c + drift of G <= level  outside a box, and the least weighted sum over the samples.
  std::optional<Piecewise> fit(const Box& box, int cost_weight, const Rational& level,
                               const std::vector<Sample>& samples);

  const ClosedSet& closed() const { return closed_; }
  const Question::Candidate& policy() const { return policy_; }

 private:
  LyapunovFamily(Question& question, ClosedSet closed)
      : closed_(std::move(closed)), lattice_(question.lattice(closed_)) {}
  bool works(const Box& landmarks);

  ClosedSet closed_;
  int degree_ = closed_.lyapunov_degree();
  Lattice lattice_;
  Question::Candidate policy_;
};

}  // namespace foster
