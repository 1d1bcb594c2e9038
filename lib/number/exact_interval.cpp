#include "lib/number/exact_interval.hpp"

#include <mpfr.h>

#include <algorithm>

#include "lib/number/big.hpp"

namespace foster {
namespace {

constexpr long largest_exponent = 1'000'000;

/// An increasing function of x, rounded in one direction.
Rational directed(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const Rational& x, int bits, mpfr_rnd_t side) {
  mpfr_t value;
  mpfr_init2(value, bits);
  mpfr_set_q(value, x.widened().value.get_mpq_t(), side);
  function(value, value, side);
  const bool fits =
      mpfr_zero_p(value) != 0 || (mpfr_regular_p(value) != 0 && std::abs(mpfr_get_exp(value)) < largest_exponent);
  Rational::Big result;
  if (fits) mpfr_get_q(result.value.get_mpq_t(), value);
  mpfr_clear(value);
  if (!fits) throw ArithmeticError("a root, an exponential or a logarithm cannot be enclosed");
  return Rational(std::move(result));
}

ExactInterval increasing(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const ExactInterval& x, int bits) {
  return {directed(function, x.lower, bits, MPFR_RNDD), directed(function, x.upper, bits, MPFR_RNDU)};
}

}  // namespace

ExactInterval ExactInterval::sqrt(int bits) const { return increasing(mpfr_sqrt, *this, bits); }
ExactInterval ExactInterval::exp(int bits) const { return increasing(mpfr_exp, *this, bits); }
ExactInterval ExactInterval::log(int bits) const { return increasing(mpfr_log, *this, bits); }

ExactInterval ExactInterval::pow(const ExactInterval& exponent, int bits) const {
  const std::optional<Int> whole = exponent.is_point() ? exponent.lower.to_int() : std::nullopt;
  if (!whole) return (exponent * log(bits)).exp(bits);
  if (*whole < 0) return ExactInterval(1) / pow(-exponent.lower, bits);
  const auto [least, most] = std::minmax({lower.pow(*whole), upper.pow(*whole)});
  return {lower.sign() < 0 && upper.sign() > 0 ? std::min(least, Rational()) : least, most};
}

ExactInterval operator+(const ExactInterval& a, const ExactInterval& b) {
  if (a.is_point() && b.is_point()) return a.lower + b.lower;
  return {a.lower + b.lower, a.upper + b.upper};
}

ExactInterval operator-(const ExactInterval& a, const ExactInterval& b) {
  return a + ExactInterval(-b.upper, -b.lower);
}

ExactInterval operator*(const ExactInterval& a, const ExactInterval& b) {
  if (a.is_point() && b.is_point()) return a.lower * b.lower;
  const auto [least, most] = std::minmax({a.lower * b.lower, a.lower * b.upper, a.upper * b.lower, a.upper * b.upper});
  return {least, most};
}

ExactInterval operator/(const ExactInterval& a, const ExactInterval& b) {
  if (b.lower.sign() * b.upper.sign() <= 0) throw ArithmeticError("division by zero");
  return a * ExactInterval(1 / b.upper, 1 / b.lower);
}

}  // namespace foster
