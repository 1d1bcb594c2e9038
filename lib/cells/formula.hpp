#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lib/model/model.hpp"
#include "lib/number/exact_interval.hpp"
#include "lib/number/polynomial.hpp"

namespace foster {

/// What becomes of an irrational number: it stays a formula, as proofs need, or it is rounded to a double.
enum class Arithmetic : std::uint8_t { exact, rounded };

/// A function of the state with no branch in it: a polynomial wherever possible, and otherwise a tree of
/// arithmetic, roots, exponentials and logarithms over polynomials.
class Formula {
 public:
  Formula() = default;
  Formula(Polynomial polynomial) : polynomial_(std::move(polynomial)) {}
  Formula(Rational constant) : polynomial_(std::move(constant)) {}
  Formula(int constant) : polynomial_(constant) {}
  /// Any op from `add` on. The caller has checked that the operands are in its domain.
  static Formula apply(Op op, const Formula& a, const Formula& b, Arithmetic arithmetic = Arithmetic::exact);

  bool is_polynomial() const { return !tree_; }
  bool is_affine() const { return !tree_ && polynomial_.degree() <= 1; }
  bool is_constant() const { return !tree_ && polynomial_.is_constant(); }
  bool is_zero() const { return !tree_ && polynomial_.is_zero(); }
  const Polynomial& polynomial() const { return polynomial_; }
  const Rational& constant() const { return polynomial_.constant(); }

  /// The root of a tree.
  Op op() const;
  const Formula& left() const;
  const Formula& right() const;

  double at(std::span<const Int> point) const;
  double at_real(std::span<const double> point) const;
  /// With any irrational step rounded to a double.
  Rational exactly_at(std::span<const Int> point) const;
  /// With any irrational step enclosed to this many bits.
  ExactInterval enclosed_at(std::span<const Int> point, int bits) const;
  /// Encloses the values over a box.
  Interval over(std::span<const Range> box) const;
  /// Replaces each variable that the box fixes by its value.
  Formula restricted(std::span<const Range> box, Arithmetic arithmetic) const;
  /// In no order, and with repeats.
  std::vector<int> variables() const;
  std::size_t hash() const;

  friend Formula operator+(const Formula& a, const Formula& b) { return apply(Op::add, a, b); }
  friend Formula operator-(const Formula& a, const Formula& b) { return apply(Op::subtract, a, b); }
  friend Formula operator*(const Formula& a, const Formula& b) { return apply(Op::multiply, a, b); }
  Formula& operator+=(const Formula& other) { return *this = *this + other; }
  friend bool operator==(const Formula& a, const Formula& b);

 private:
  struct Tree;
  Polynomial polynomial_;
  std::shared_ptr<const Tree> tree_;
};

/// Any op from `add` on, where it has a value.
Interval interval_of(Op op, const Interval& a, const Interval& b);

}  // namespace foster
