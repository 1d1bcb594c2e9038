#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/model/model.hpp"
#include "lib/number/polynomial.hpp"

namespace foster {

/// An integer combination of variables, in increasing order of variable.
struct LinearForm {
  struct Term {
    int variable = 0;
    Int coefficient = 0;
    friend bool operator==(const Term&, const Term&) = default;
  };
  std::vector<Term> terms;

  WideInt at(std::span<const Int> point) const {
    WideInt sum = 0;
    for (const Term& term : terms) sum += WideInt(term.coefficient) * point[term.variable];
    return sum;
  }
  Int coefficient(int variable) const;
  Polynomial to_polynomial() const;
  friend bool operator==(const LinearForm&, const LinearForm&) = default;
};

/// The question "form >= threshold?". The coefficients share no factor and the first is positive, so one cut of
/// the lattice has one Test.
struct Test {
  LinearForm form;
  Int threshold = 0;

  static Test at_least(int variable, Int threshold) { return {{{{variable, 1}}}, threshold}; }
  bool holds(std::span<const Int> point) const { return form.at(point) >= threshold; }
  friend bool operator==(const Test&, const Test&) = default;
};

/// A test with an answer: half of the lattice.
struct Side {
  Test test;
  bool holds = true;

  /// The lattice points where a non-constant affine function is positive. Empty if its numbers are too long.
  static std::optional<Side> where_positive(const Polynomial& affine);
};

/// The lattice points of a polyhedron: a box, cut by ranges for some linear forms.
class Region {
 public:
  /// Bounds stay below this, so that sums of 250 products of them fit a WideInt.
  static constexpr Int largest = Int(1) << 58;

  struct Band {
    LinearForm form;
    Range range;
  };

  explicit Region(std::vector<Range> box) : box_(std::move(box)) {}
  /// All situations of a model, and then all values of each of its draws.
  explicit Region(const Model& model);

  std::span<const Range> box() const { return box_; }
  std::span<const Band> bands() const { return bands_; }

  /// True only if there is no lattice point; some empty regions go unnoticed.
  bool is_plainly_empty() const { return empty_; }
  /// The answer to a test, if the box or a band of the same form settles it.
  std::optional<bool> answer(const Test& test) const;
  /// Keeps one side, and tightens the box to what the bands imply.
  void restrict(const Test& test, bool holds);

 private:
  Range range_over_box(const LinearForm& form, int without = -1) const;
  bool tighten(const Band& band);
  bool narrow(Range& range, const Range& to);

  std::vector<Range> box_;
  std::vector<Band> bands_;
  bool empty_ = false;
};

}  // namespace foster
