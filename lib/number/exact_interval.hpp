#pragma once

#include "lib/number/interval.hpp"

namespace foster {

/// Encloses a real number between fractions. Arithmetic is exact, and the functions round outward to `bits` digits.
/// Each throws ArithmeticError unless it has a value on the whole interval.
struct ExactInterval {
  Rational lower, upper;

  ExactInterval() = default;
  ExactInterval(const Rational& exact) : lower(exact), upper(exact) {}
  ExactInterval(Rational low, Rational high) : lower(std::move(low)), upper(std::move(high)) {}

  bool is_point() const { return lower == upper; }
  Interval rounded() const { return {Interval(lower).lower, Interval(upper).upper}; }

  ExactInterval sqrt(int bits) const;
  ExactInterval exp(int bits) const;
  ExactInterval log(int bits) const;
  ExactInterval pow(const ExactInterval& exponent, int bits) const;

  friend ExactInterval operator+(const ExactInterval& a, const ExactInterval& b);
  friend ExactInterval operator-(const ExactInterval& a, const ExactInterval& b);
  friend ExactInterval operator*(const ExactInterval& a, const ExactInterval& b);
  friend ExactInterval operator/(const ExactInterval& a, const ExactInterval& b);
};

}  // namespace foster
