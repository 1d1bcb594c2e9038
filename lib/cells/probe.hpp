#pragma once

#include <functional>

#include "lib/cells/formula.hpp"
#include "lib/cells/landmarks.hpp"
#include "lib/cells/region.hpp"

namespace foster {

/// Chooses a side wherever a test cuts the region at hand: the side of a given point, or each side in turn.
using Oracle = std::function<bool(const Test&)>;

/// Answers questions about formulas by narrowing a region until they have one answer on all of it. Code that
/// learns about the state only through a probe has therefore computed its result for the whole final region: a cell.
class Probe {
 public:
  Probe(Region region, Oracle oracle, Landmarks* landmarks = nullptr)
      : region_(std::move(region)), oracle_(std::move(oracle)), landmarks_(landmarks) {}

  const Region& region() const { return region_; }
  Formula simplified(const Formula& formula) const { return formula.restricted(region_.box()); }

  bool decide(const Test& test);
  /// An affine formula takes one test. Any other halves ranges until interval arithmetic settles it.
  bool is_positive(const Formula& formula);
  bool is_negative(const Formula& formula) { return is_positive(0 - formula); }
  /// Narrows to one value of a variable, or of all the variables of a formula.
  Int pin(int variable);
  Rational pin(const Formula& formula);
  Int floor(const Formula& formula);
  /// Pins variables until the formula is affine with integer coefficients, but perhaps for its constant.
  Polynomial to_lattice_map(const Formula& formula);

 private:
  void halve(int variable);
  void halve_a_variable_of(const Formula& formula);

  Region region_;
  Oracle oracle_;
  Landmarks* landmarks_;
};

}  // namespace foster
