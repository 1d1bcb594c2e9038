#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "lib/number/rational.hpp"

namespace foster {

/// A product of variables, packed one to a byte in sorted order.
class Monomial {
 public:
  static constexpr int max_degree = 8;
  static constexpr int max_variables = 255;

  Monomial() = default;
  explicit Monomial(int variable) : bytes_(std::uint64_t(variable) + 1) {}

  int degree() const { return int(std::bit_width(bytes_) + 7) / 8; }
  /// The variable of the k-th factor, for k below degree().
  int operator[](int k) const { return int((bytes_ >> (8 * k)) & 0xff) - 1; }
  std::size_t hash() const { return bytes_; }
  /// Throws ArithmeticError past max_degree.
  friend Monomial operator*(Monomial a, Monomial b);
  /// Orders by degree first.
  friend auto operator<=>(Monomial, Monomial) = default;

 private:
  std::uint64_t bytes_ = 0;
};

/// A polynomial with exact coefficients in the variables 0, 1, ...
class Polynomial {
 public:
  struct Term {
    Monomial monomial;
    Rational coefficient;
    friend bool operator==(const Term&, const Term&) = default;
  };

  Polynomial() = default;
  Polynomial(Rational constant) : constant_(std::move(constant)) {}
  Polynomial(Monomial monomial, Rational coefficient);
  static Polynomial variable(int index) { return {Monomial(index), 1}; }

  const Rational& constant() const { return constant_; }
  /// All but the constant, in increasing order and with no zero coefficient.
  std::span<const Term> terms() const { return terms_; }
  Rational coefficient(Monomial monomial) const;
  bool is_constant() const { return terms_.empty(); }
  bool is_zero() const { return terms_.empty() && constant_.is_zero(); }
  int degree() const { return terms_.empty() ? 0 : terms_.back().monomial.degree(); }
  std::size_t hash() const;
  std::string to_string(std::span<const std::string> names) const;

  /// The value when variable i is value_of(i), which may itself be a polynomial.
  template <class Number, class ValueOf>
  Number evaluate(ValueOf value_of) const {
    const auto convert = [](const Rational& exact) {
      if constexpr (std::is_same_v<Number, double>) {
        return exact.to_double();
      } else {
        return Number(exact);
      }
    };
    Number sum = convert(constant_);
    for (const Term& term : terms_) {
      Number product = convert(term.coefficient);
      for (int k = 0; k < term.monomial.degree(); ++k) product = product * value_of(term.monomial[k]);
      sum = sum + product;
    }
    return sum;
  }
  template <class Number>
  Number at(std::span<const Int> point) const {
    return evaluate<Number>([point](int i) { return Number(point[i]); });
  }

  friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  Polynomial operator-() const { return scaled(-1); }
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + -b; }
  Polynomial& operator+=(const Polynomial& other) { return *this = *this + other; }
  Polynomial& operator-=(const Polynomial& other) { return *this = *this - other; }
  Polynomial scaled(const Rational& factor) const;
  friend bool operator==(const Polynomial&, const Polynomial&) = default;

 private:
  Rational constant_;
  std::vector<Term> terms_;
};

}  // namespace foster
