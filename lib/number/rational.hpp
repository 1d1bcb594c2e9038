#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foster {

using Int = std::int64_t;
__extension__ using WideInt = __int128;

/// An operation with no value, such as division by zero.
class ArithmeticError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An exact fraction in lowest terms. The numbers in a model nearly always fit two machine words, where arithmetic
/// allocates nothing; the rest go to GMP.
class Rational {
 public:
  Rational() = default;
  Rational(Int integer) : numerator_(integer) {}
  Rational(int integer) : numerator_(integer) {}
  /// The exact value of a finite double.
  explicit Rational(double value);
  struct Big;  // in big.hpp
  explicit Rational(Big value);
  Big widened() const;
  /// A decimal such as "-1.5e-3", or a fraction such as "2/3". Empty if `text` is neither.
  static std::optional<Rational> parse(std::string_view text);

  int sign() const { return int(numerator_ > 0) - int(numerator_ < 0); }
  bool is_zero() const { return numerator_ == 0; }
  bool is_integer() const;
  /// The value, if it is an integer that fits a machine word.
  std::optional<Int> to_int() const { return denominator_ == 1 ? std::optional(numerator_) : std::nullopt; }
  /// Within 4 units in the last place, unless it overflows or underflows.
  double to_double() const { return big_ ? big_to_double() : double(numerator_) / double(denominator_); }
  /// "3" or "2/3", which parse() reads back.
  std::string to_string() const;
  Rational denominator() const;
  Rational floor() const;
  Rational ceil() const { return -(-*this).floor(); }
  Rational abs() const { return sign() < 0 ? -*this : *this; }
  Rational pow(Int exponent) const;
  /// The root of a number that is not negative, if it is a fraction.
  std::optional<Rational> root(Int degree) const;
  std::size_t hash() const;
  /// Of the numerator and the denominator together, roughly.
  std::size_t bits() const;

  friend Rational operator+(const Rational& a, const Rational& b) {
    return a.is_short() && b.is_short() ? Rational(a.numerator_ + b.numerator_) : add(a, b);
  }
  friend Rational operator*(const Rational& a, const Rational& b) {
    return a.is_short() && b.is_short() ? Rational(a.numerator_ * b.numerator_) : multiply(a, b);
  }
  Rational operator-() const;
  friend Rational operator-(const Rational& a, const Rational& b) { return a + -b; }
  friend Rational operator/(const Rational& a, const Rational& b) { return a * b.inverse(); }
  Rational& operator+=(const Rational& other) { return *this = *this + other; }
  Rational& operator-=(const Rational& other) { return *this = *this - other; }
  Rational& operator*=(const Rational& other) { return *this = *this * other; }
  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b) { return compare(a, b) <=> 0; }
  friend bool operator==(const Rational& a, const Rational& b) {
    return a.numerator_ == b.numerator_ && a.denominator_ == b.denominator_ && (!a.big_ || compare(a, b) == 0);
  }

 private:
  /// The caller has cancelled, and checked that both fit.
  static Rational in_lowest_terms(WideInt numerator, WideInt denominator);
  static Rational add(const Rational& a, const Rational& b);
  static Rational multiply(const Rational& a, const Rational& b);
  static int compare(const Rational& a, const Rational& b);
  Rational inverse() const;
  double big_to_double() const;
  bool is_short() const { return denominator_ == 1 && numerator_ == std::int32_t(numerator_); }

  Int numerator_ = 0;    // the sign alone, if big_
  Int denominator_ = 1;  // 0 if big_
  std::shared_ptr<const Big> big_;
};

/// The least multiple of `scale` whose product with `value` is an integer. Repeated, it gives a common denominator.
inline Rational clearing(const Rational& scale, const Rational& value) { return scale * (scale * value).denominator(); }

}  // namespace foster
