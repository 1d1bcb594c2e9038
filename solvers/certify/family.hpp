#pragma once

#include "solvers/certify/question.hpp"

namespace foster {

/// A function that stands for the relative values beyond a truncation. It is never negative.
struct Continuation {
  std::shared_ptr<const Domain> domain;
  Piecewise pieces;
  std::vector<std::pair<double, std::function<double(const Point&)>>>
      others;  // multiples of terms that are no polynomials

  double others_at(const Point& state) const {
    double sum = 0;
    for (const auto& [multiple, term] : others) sum += multiple * term(state);
    return sum;
  }
  const Polynomial& piece_at(const Point& state) const { return pieces[domain->position_at(state)]; }
};

/// A policy for the states beyond a truncation, and functions whose drift may pay for the cost there.
class Family {
 public:
  struct Sample {
    Point state;
    double weight = 0;
  };

  /// Asks for a G >= 0 with  side (cost_weight c - level) + drift of G <= 0  beyond the truncation, and the least
  /// weighted sum over the samples. Side 1 is for an upper bound, under policy(). Side -1 is for a lower bound, under
  /// all that the question allows.
  struct Request {
    const Stencil& stencil;
    std::span<const Point> exits;
    std::span<const Sample> samples;
    int side = 1;
    int cost_weight = 1;
    Rational level;
  };

  virtual ~Family() = default;
  virtual std::optional<Continuation> fit(const Request& request) = 0;
  /// The set on which the inequality is shown cell by cell, as the checker needs. Null if it is only tested.
  virtual const ClosedSet* closed() const = 0;
  /// Whether the last fit for an upper bound failed so far out that no larger truncation would help.
  virtual bool is_hopeless() const { return false; }
  /// Makes later fits leave more room for rounding, after the checker has refused one. False if it cannot.
  virtual bool leave_more_room() { return false; }
  /// That of the last fit.
  const Question::Candidate& policy() const { return policy_; }

 protected:
  Question::Candidate policy_;
};

}  // namespace foster
