#pragma once

#include <deque>
#include "solvers/certify/family.hpp"
#include "solvers/certify/far_states.hpp"

namespace foster {

/// Piecewise polynomials, with multiples of the cost and of any periodic pattern, whose drift is tested at FarStates
/// and not proved. This is the argument behind the status `estimated`. A function must pass a batch of states that it
/// was not fitted to.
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
    bool has_others = false;
  };

  /// One inequality, on those far states whose |x|_1 is at least `nearest`.
  struct Trial {
    const Request& request;
    std::deque<FarStates>& batches;
    double nearest = 0;
    Actors actors;
  };

  std::optional<Continuation> find(Trial trial);
  std::optional<Continuation> fit_and_test(const Trial& trial, const Shape& shape);
  std::optional<Continuation> fit(const Trial& trial, const Shape& shape, std::size_t batches);

  Question& question_;
  std::vector<Question::Candidate> candidates_;
  bool is_hopeless_ = false;
  std::vector<Shape> shapes_{{0, 2}, {1, 2}, {1, 3}, {0, 2, true}, {3, 2}, {1, 4}, {0, 6}};
};

}  // namespace foster
