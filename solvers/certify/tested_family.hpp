#pragma once

#include "solvers/certify/family.hpp"
#include "solvers/certify/far_states.hpp"

namespace foster {

/// Piecewise polynomials and multiples of the cost, whose drift is tested at FarStates and not proved. This is the
/// argument behind the status `estimated`.
class TestedFamily : public Family {
 public:
  /// The question must outlive this.
  TestedFamily(Question& question, std::vector<Question::Candidate> candidates);

  std::optional<Continuation> fit(const Request& request) override;
  const ClosedSet* closed() const override { return nullptr; }
  bool is_hopeless() const override { return is_hopeless_; }

 private:
  struct Shape {
    int depth = 0;
    int degree = 2;
    bool with_cost = false;
  };

  /// These test only the states whose |x|_1 is at least `nearest`.
  std::optional<Continuation> fit(const Request& request, FarStates& far, double nearest);
  std::optional<Continuation> fit(const Request& request, FarStates& far, double nearest, const Actors& actors, const Shape& shape);

  Question& question_;
  std::vector<Question::Candidate> candidates_;
  bool is_hopeless_ = false;
  std::vector<Shape> shapes_{{0, 2}, {1, 2}, {1, 3}, {0, 2, true}, {3, 2}, {1, 4}, {0, 6}};
};

}  // namespace foster
