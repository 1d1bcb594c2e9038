#include "lib/number/rational.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include "lib/number/big.hpp"

namespace foster {

namespace {

constexpr Int max_word = std::numeric_limits<Int>::max();
constexpr double max_power_bits = 4e6;
constexpr Int max_decimal_exponent = 4000;

bool fits(WideInt value) { return -max_word <= value && value <= max_word; }
bool fits(const mpz_class& value) { return mpz_sizeinbase(value.get_mpz_t(), 2) < 64; }

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return '0' <= c && c <= '9'; });
}

/// Removes a leading sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool minus = text.starts_with('-');
  if (minus || text.starts_with('+')) text.remove_prefix(1);
  return minus;
}

}  // namespace

std::size_t Rational::bits() const {
  return big_ ? mpz_sizeinbase(big_->value.get_num_mpz_t(), 2) + mpz_sizeinbase(big_->value.get_den_mpz_t(), 2) : 128;
}

Rational::Rational(Big value) {
  // The least word stays small, as Rational(Int) leaves it, so that each number has one form.
  if ((fits(value.value.get_num()) && fits(value.value.get_den())) || value.value == -max_word - 1) {
    numerator_ = value.value.get_num().get_si();
    denominator_ = value.value.get_den().get_si();
  } else {
    numerator_ = sgn(value.value);
    denominator_ = 0;
    big_ = std::make_shared<const Big>(std::move(value));
  }
}

Rational::Rational(double value) {
  if (!std::isfinite(value)) throw ArithmeticError("a number too large to hold");
  *this = std::abs(value) < 0x1p53 && value == std::floor(value) ? Rational(Int(value)) : Rational(Big{value});
}

std::optional<Rational> Rational::parse(std::string_view text) {
  const Rational sign = take_sign(text) ? -1 : 1;
  const auto integer = [](std::string_view digits) { return Rational(Big{mpz_class(std::string(digits), 10)}); };
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    const std::string_view above = text.substr(0, slash);
    const std::string_view below = text.substr(slash + 1);
    if (!all_digits(above) || !all_digits(below) || integer(below).is_zero()) return std::nullopt;
    return sign * integer(above) / integer(below);
  }
  Int exponent = 0;
  if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    std::string_view tail = text.substr(e + 1);
    const bool minus = take_sign(tail);
    if (!all_digits(tail) || std::from_chars(tail.begin(), tail.end(), exponent).ec != std::errc()) return std::nullopt;
    if (exponent > max_decimal_exponent) return std::nullopt;
    if (minus) exponent = -exponent;
    text = text.substr(0, e);
  }
  std::string digits(text);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= Int(digits.size() - point);
  }
  if (!all_digits(digits)) return std::nullopt;
  return sign * integer(digits) * Rational(10).pow(exponent);
}

Rational::Big Rational::widened() const { return big_ ? *big_ : Big{mpq_class(numerator_, denominator_)}; }

double Rational::big_to_double() const { return big_->value.get_d(); }

bool Rational::is_integer() const { return big_ ? big_->value.get_den() == 1 : denominator_ == 1; }

std::string Rational::to_string() const { return widened().value.get_str(); }

Rational Rational::denominator() const { return big_ ? Rational(Big{big_->value.get_den()}) : Rational(denominator_); }

Rational Rational::floor() const {
  if (!big_) return numerator_ / denominator_ - (numerator_ % denominator_ < 0 ? 1 : 0);
  mpz_class quotient;
  mpz_fdiv_q(quotient.get_mpz_t(), big_->value.get_num_mpz_t(), big_->value.get_den_mpz_t());
  return Rational(Big{quotient});
}

Rational Rational::pow(Int exponent) const {
  const Big base = widened();
  const auto bits = double(std::max(mpz_sizeinbase(base.value.get_num_mpz_t(), 2),  //
                                    mpz_sizeinbase(base.value.get_den_mpz_t(), 2)) -
                           1);
  if (bits * std::abs(double(exponent)) > max_power_bits) throw ArithmeticError("a power too large to hold");
  Rational result = 1;
  Rational square = exponent < 0 ? inverse() : *this;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result *= square;
    if (exponent / 2 != 0) square *= square;
  }
  return result;
}

std::optional<Rational> Rational::root(Int degree) const {
  const Big whole = widened();
  Big result;
  const bool is_exact = mpz_root(result.value.get_num_mpz_t(), whole.value.get_num_mpz_t(), degree) != 0 &&
                        mpz_root(result.value.get_den_mpz_t(), whole.value.get_den_mpz_t(), degree) != 0;
  return is_exact ? std::optional(Rational(std::move(result))) : std::nullopt;
}

std::size_t Rational::hash() const {
  return big_ ? std::hash<double>()(to_double()) : std::size_t(numerator_) * 0x9e3779b97f4a7c15 + denominator_;
}

Rational Rational::operator-() const {
  if (big_ || !fits(numerator_)) return Rational(Big{-widened().value});
  return in_lowest_terms(-numerator_, denominator_);
}

Rational Rational::inverse() const {
  if (is_zero()) throw ArithmeticError("division by zero");
  if (big_ || !fits(numerator_)) return Rational(Big{1 / widened().value});
  return in_lowest_terms(sign() * denominator_, std::abs(numerator_));
}

Rational Rational::in_lowest_terms(WideInt numerator, WideInt denominator) {
  Rational result{Int(numerator)};
  result.denominator_ = Int(denominator);
  return result;
}

Rational Rational::add(const Rational& a, const Rational& b) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  if (!a.big_ && !b.big_) {
    const Int shared = std::gcd(a.denominator_, b.denominator_);
    const WideInt numerator =
        WideInt(a.numerator_) * (b.denominator_ / shared) + WideInt(b.numerator_) * (a.denominator_ / shared);
    const WideInt denominator = WideInt(a.denominator_) * (b.denominator_ / shared);
    if (numerator == 0) return {};
    if (fits(numerator) && fits(denominator)) {
      // Both were in lowest terms, so only a factor of `shared` can cancel.
      const Int common = shared == 1 ? 1 : std::gcd(Int(numerator) % shared, shared);
      return in_lowest_terms(Int(numerator) / common, Int(denominator) / common);
    }
  }
  return Rational(Big{a.widened().value + b.widened().value});
}

Rational Rational::multiply(const Rational& a, const Rational& b) {
  if (a.is_zero() || b.is_zero()) return {};
  if (a == 1) return b;
  if (b == 1) return a;
  if (!a.big_ && !b.big_) {
    const Int ab = std::gcd(a.numerator_ % b.denominator_, b.denominator_);
    const Int ba = std::gcd(b.numerator_ % a.denominator_, a.denominator_);
    const WideInt numerator = WideInt(a.numerator_ / ab) * (b.numerator_ / ba);
    const WideInt denominator = WideInt(a.denominator_ / ba) * (b.denominator_ / ab);
    if (fits(numerator) && fits(denominator)) return in_lowest_terms(numerator, denominator);
  }
  return Rational(Big{a.widened().value * b.widened().value});
}

int Rational::compare(const Rational& a, const Rational& b) {
  if (a.big_ || b.big_) return cmp(a.widened().value, b.widened().value);
  const WideInt left = WideInt(a.numerator_) * b.denominator_;
  const WideInt right = WideInt(b.numerator_) * a.denominator_;
  return int(left > right) - int(left < right);
}

}  // namespace foster
