#pragma once

#include <optional>

#include "lib/cells/formula.hpp"

namespace foster {

/// The signs that a formula may take on a box.
struct Signs {
  bool negative = true, zero = true, positive = true;

  static Signs of(const Interval& values);
};

/// Encloses the values of a formula, more closely than Formula::over() where it has ratios.
Interval values_of(const Formula& formula, std::span<const Range> box);

/// The signs of a formula that has a value on the whole box, or on the part of it that matters.
Signs signs_of(const Formula& formula, std::span<const Range> box);

/// A formula as a ratio of two polynomials, in the variables of a box and then in its atoms: the roots, powers,
/// exponentials and logarithms within it. In this form terms cancel, as those of p + (1 - p) do.
class Quotient {
 public:
  /// Throws ArithmeticError if a degree, or the number of atoms, is too high.
  Quotient(const Formula& formula, std::span<const Range> box);

  Polynomial numerator, denominator;

  /// The atom that a variable stands for, or null.
  const Formula* atom(int variable) const;
  /// For a polynomial in the same variables.
  Signs signs(const Polynomial& p) const;
  Interval values(const Polynomial& p) const;
  /// Encloses the ratio by comparing its terms: a sum of positive terms over another lies between their ratios.
  Interval values() const;

 private:
  std::pair<Polynomial, Polynomial> convert(const Formula& formula);
  Interval range_of(int variable) const;
  /// In coordinates y >= 0 that count from a corner of the ranges, if each has an end.
  std::optional<Polynomial> from_corner(const Polynomial& p) const;

  std::span<const Range> box_;
  std::vector<Formula> atoms_;
};

}  // namespace foster
