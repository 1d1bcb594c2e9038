#include "lib/number/polynomial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "lib/base/hash.hpp"

namespace foster {

Monomial operator*(Monomial a, Monomial b) {
  if (a.degree() + b.degree() > Monomial::max_degree) throw ArithmeticError("a polynomial of too high a degree");
  Monomial product;
  for (int shift = 0; a.bytes_ != 0 || b.bytes_ != 0; shift += 8) {
    Monomial& least = b.bytes_ == 0 || (a.bytes_ != 0 && a[0] <= b[0]) ? a : b;
    product.bytes_ |= (least.bytes_ & 0xff) << shift;
    least.bytes_ >>= 8;
  }
  return product;
}

Polynomial::Polynomial(Monomial monomial, Rational coefficient) {
  if (monomial.degree() == 0) {
    constant_ = std::move(coefficient);
  } else if (!coefficient.is_zero()) {
    terms_.push_back({monomial, std::move(coefficient)});
  }
}

Rational Polynomial::coefficient(Monomial monomial) const {
  if (monomial.degree() == 0) return constant_;
  const auto found = std::ranges::lower_bound(terms_, monomial, {}, &Term::monomial);
  return found != terms_.end() && found->monomial == monomial ? found->coefficient : Rational();
}

std::size_t Polynomial::hash() const {
  std::size_t seed = constant_.hash();
  for (const Term& term : terms_) seed = mix_hash(mix_hash(seed, term.monomial.hash()), term.coefficient.hash());
  return seed;
}

std::string Polynomial::to_string(std::span<const std::string> names) const {
  std::string text;
  const auto append = [&](Monomial monomial, const Rational& coefficient) {
    const bool minus = coefficient.sign() < 0;
    text += text.empty() ? (minus ? "-" : "") : (minus ? " - " : " + ");
    const bool bare = coefficient.abs() == 1 && monomial.degree() > 0;
    if (!bare) text += fmt::format("{:.6g}", coefficient.abs().to_double());
    for (int k = 0, power = 1; k < monomial.degree(); k += power) {
      for (power = 1; k + power < monomial.degree() && monomial[k + power] == monomial[k];) ++power;
      text += fmt::format("{}{}", bare && k == 0 ? "" : " * ", names[monomial[k]]);
      if (power > 1) text += fmt::format("^{}", power);
    }
  };
  std::vector<Term> highest_first = terms_;
  std::ranges::stable_sort(highest_first, std::greater(), [](const Term& term) { return term.monomial.degree(); });
  for (const Term& term : highest_first) append(term.monomial, term.coefficient);
  if (!constant_.is_zero() || text.empty()) append({}, constant_);
  return text;
}

Polynomial Polynomial::scaled(const Rational& factor) const {
  if (factor.is_zero()) return {};
  Polynomial result = *this;
  result.constant_ *= factor;
  for (Term& term : result.terms_) term.coefficient *= factor;
  return result;
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  Polynomial sum(a.constant_ + b.constant_);
  sum.terms_.reserve(a.terms_.size() + b.terms_.size());
  auto i = a.terms_.begin();
  auto j = b.terms_.begin();
  while (i != a.terms_.end() && j != b.terms_.end()) {
    if (i->monomial != j->monomial) {
      sum.terms_.push_back(i->monomial < j->monomial ? *i++ : *j++);
      continue;
    }
    if (Rational both = i->coefficient + j->coefficient; !both.is_zero()) {
      sum.terms_.push_back({i->monomial, std::move(both)});
    }
    ++i;
    ++j;
  }
  sum.terms_.insert(sum.terms_.end(), i, a.terms_.end());
  sum.terms_.insert(sum.terms_.end(), j, b.terms_.end());
  return sum;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  if (a.is_constant()) return b.scaled(a.constant_);
  Polynomial product = a.scaled(b.constant_);
  for (const Polynomial::Term& factor : b.terms_) {
    // Multiplying by a monomial keeps the order of terms.
    Polynomial part(factor.monomial, a.constant_ * factor.coefficient);
    for (const Polynomial::Term& term : a.terms_) {
      part.terms_.push_back({term.monomial * factor.monomial, term.coefficient * factor.coefficient});
    }
    product += part;
  }
  return product;
}

}  // namespace foster
