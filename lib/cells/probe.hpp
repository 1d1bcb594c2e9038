#pragma once

#include <functional>

#include "lib/base/budget.hpp"
#include "lib/cells/formula.hpp"
#include "lib/cells/landmarks.hpp"
#include "lib/cells/region.hpp"

namespace foster {

/// Chooses a side wherever a test cuts the region at hand: the side of a given point, or each side in turn.
using Oracle = std::function<bool(const Test&)>;

/// The model is beyond what exact cells can describe, however much time there is.
class Undecidable : public OutOfBudget {
  using OutOfBudget::OutOfBudget;
};

/// Answers questions about formulas by narrowing a region until they have one answer on all of it. Code that
/// learns about the state only through a probe has therefore computed its result for the whole final region: a cell.
/// In exact arithmetic it throws Undecidable for a question that no narrowing settles.
class Probe {
 public:
  Probe(Region region, Oracle oracle, Landmarks* landmarks = nullptr, Arithmetic arithmetic = Arithmetic::exact)
      : region_(std::move(region)), oracle_(std::move(oracle)), landmarks_(landmarks), arithmetic_(arithmetic) {}

  const Region& region() const { return region_; }
  Formula simplified(const Formula& formula) const { return formula.restricted(region_.box(), arithmetic_); }
  Arithmetic arithmetic() const { return arithmetic_; }

  bool decide(const Test& test);
  /// An affine formula takes one test. Any other halves ranges until its sign shows.
  bool is_positive(const Formula& formula);
  bool is_negative(const Formula& formula) { return is_positive(0 - formula); }
  /// Narrows to one value of a variable, or of all the variables of a formula.
  Int pin(int variable);
  Formula pin_variables(const Formula& formula);
  /// The same, for a value that must be a fraction.
  Rational pin(const Formula& formula);
  Int floor(const Formula& formula);
  /// Pins variables until the formula is affine with integer coefficients, but perhaps for its constant.
  Polynomial to_lattice_map(const Formula& formula);

 private:
  [[noreturn]] void overflow() const;
  bool is_unbounded(int variable) const { return !region_.box()[variable].is_bounded(); }
  Formula without_signed_factors(const Formula& formula) const;
  void halve(int variable);
  void halve_a_variable_of(const Formula& formula);

  Region region_;
  Oracle oracle_;
  Landmarks* landmarks_;
  Arithmetic arithmetic_;
};

}  // namespace foster
