#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/number/rational.hpp"

namespace foster {

/// Encloses a real number. Results are widened outward, which needs no change of rounding mode; an exact zero
/// stays exact. Ends may be infinite.
struct Interval {
  double lower = 0;
  double upper = 0;

  Interval() = default;
  Interval(double low, double high) : lower(low), upper(high) {}
  explicit Interval(double exact) : lower(exact), upper(exact) {}
  explicit Interval(const Rational& value) {
    const double near = value.to_double();
    const bool exact = value.to_int() && std::abs(near) < 0x1p53;
    *this = exact ? Interval(near) : around(near, near);
  }

  static Interval everything() { return {-infinity, infinity}; }
  /// Covers ends that were each computed to within 4 units in the last place, or lost to underflow or overflow.
  static Interval around(double low, double high) { return {below(low, 0x1p-49), -below(-high, 0x1p-49)}; }

  double magnitude() const { return std::max(-lower, upper); }

  Interval operator-() const { return {-upper, -lower}; }
  friend Interval operator+(const Interval& a, const Interval& b) {
    return {sum_below(a.lower, b.lower), -sum_below(-a.upper, -b.upper)};
  }
  friend Interval operator-(const Interval& a, const Interval& b) { return a + -b; }
  friend Interval operator*(const Interval& a, const Interval& b) {
    const auto least = [&b](const Interval& c) {
      return std::min({product_below(c.lower, b.lower), product_below(c.lower, b.upper),
                       product_below(c.upper, b.lower), product_below(c.upper, b.upper)});
    };
    return {least(a), -least(-a)};
  }
  friend Interval operator/(const Interval& a, const Interval& b) {
    if (b.lower <= 0 && b.upper >= 0) return everything();
    Interval inverse = around(1 / b.upper, 1 / b.lower);
    if (b.lower > 0) inverse.lower = std::max(inverse.lower, 0.0);
    if (b.upper < 0) inverse.upper = std::min(inverse.upper, 0.0);
    return a * inverse;
  }
  Interval& operator+=(const Interval& other) { return *this = *this + other; }
  Interval& operator*=(const Interval& other) { return *this = *this * other; }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static double below(double rounded, double relative = 0x1p-51) {
    if (rounded == infinity) return 0x1p1023;
    return rounded - (std::abs(rounded) * relative + std::numeric_limits<double>::min());
  }
  static double sum_below(double a, double b) { return a == 0 || b == 0 || a == -b ? a + b : below(a + b); }
  static double product_below(double a, double b) { return a == 0 || b == 0 ? 0 : below(a * b); }
};

}  // namespace foster
