#include "lib/cells/quotient.hpp"

#include <algorithm>

#include "lib/base/budget.hpp"

namespace foster {
namespace {

constexpr int most_bits = 4096;

Signs both(const Signs& a, const Signs& b) {
  return {a.negative && b.negative, a.zero && b.zero, a.positive && b.positive};
}

Signs of_product(const Signs& a, const Signs& b) {
  return {(a.negative && b.positive) || (a.positive && b.negative), a.zero || b.zero,
          (a.positive && b.positive) || (a.negative && b.negative)};
}

Signs of_sum(const Signs& a, const Signs& b) {
  return {a.negative || b.negative, (a.zero && b.zero) || (a.negative && b.positive) || (a.positive && b.negative),
          a.positive || b.positive};
}

bool is_settled(const Signs& signs) { return int(signs.negative) + int(signs.zero) + int(signs.positive) <= 1; }

Signs by_structure(const Formula& formula, std::span<const Range> box) {
  const Op op = formula.op();
  if (op == Op::exp) return {false, false, true};
  if (op == Op::log) return {};
  const Signs a = signs_of(formula.left(), box);
  if (op == Op::sqrt || op == Op::power) return a.negative || a.zero ? Signs() : a;
  Signs b = signs_of(formula.right(), box);
  if (op == Op::subtract) std::swap(b.negative, b.positive);
  if (op == Op::divide) b.zero = false;
  return op <= Op::subtract ? of_sum(a, b) : of_product(a, b);
}

Signs by_more_digits(const Formula& constant) {
  for (int bits = 256; bits <= most_bits; bits *= 4) {
    const auto [lower, upper] = constant.enclosed_at({}, bits);
    if (lower.sign() == upper.sign()) return {lower.sign() < 0, lower.is_zero(), lower.sign() > 0};
  }
  return {};
}

}  // namespace

Signs Signs::of(const Interval& values) {
  return {!(values.lower >= 0), !(values.lower > 0) && !(values.upper < 0), !(values.upper <= 0)};
}

Interval values_of(const Formula& formula, std::span<const Range> box) {
  if (formula.is_polynomial()) return formula.over(box);
  const Interval plain = interval_of(formula.op(), values_of(formula.left(), box), values_of(formula.right(), box));
  if (formula.op() != Op::divide) return plain;
  try {
    const Interval ratio = Quotient(formula, box).values();
    return {std::max(plain.lower, ratio.lower), std::min(plain.upper, ratio.upper)};
  } catch (const ArithmeticError&) {
    return plain;
  }
}

Signs signs_of(const Formula& formula, std::span<const Range> box) {
  pulse();
  Signs signs = Signs::of(formula.over(box));
  if (!is_settled(signs) && !formula.is_polynomial()) signs = both(signs, Signs::of(values_of(formula, box)));
  if (!is_settled(signs) && !formula.is_polynomial()) signs = both(signs, by_structure(formula, box));
  try {
    if (is_settled(signs)) return signs;
    const Quotient ratio(formula, box);
    Signs below = ratio.signs(ratio.denominator);
    below.zero = false;
    signs = both(signs, of_product(ratio.signs(ratio.numerator), below));
    if (!is_settled(signs) && formula.variables().empty()) signs = both(signs, by_more_digits(formula));
  } catch (const ArithmeticError&) {
    // What is known so far still holds.
  }
  return signs;
}

Quotient::Quotient(const Formula& formula, std::span<const Range> box) : box_(box) {
  std::tie(numerator, denominator) = convert(formula);
}

std::pair<Polynomial, Polynomial> Quotient::convert(const Formula& formula) {
  if (formula.is_polynomial()) return {formula.polynomial(), Polynomial(1)};
  const Op op = formula.op();
  if (op <= Op::divide) {
    const auto [a, under_a] = convert(formula.left());
    const auto [b, under_b] = convert(formula.right());
    const Rational sign = op == Op::subtract ? -1 : 1;
    if (op == Op::multiply) return {a * b, under_a * under_b};
    if (under_a == under_b) return op == Op::divide ? std::pair(a, b) : std::pair(a + b.scaled(sign), under_a);
    if (op == Op::divide) return {a * under_b, under_a * b};
    return {a * under_b + (b * under_a).scaled(sign), under_a * under_b};
  }
  const Formula& exponent = formula.right();
  if (op == Op::power && exponent.is_constant() && exponent.constant().is_integer() &&
      exponent.constant().abs() <= Monomial::max_degree) {
    const auto [above, below] = convert(formula.left());
    std::pair power{Polynomial(1), Polynomial(1)};
    for (int k = 0; k < exponent.constant().abs(); ++k) power = {power.first * above, power.second * below};
    if (exponent.constant() < 0) std::swap(power.first, power.second);
    return power;
  }
  const std::size_t position = std::ranges::find(atoms_, formula) - atoms_.begin();
  if (position == atoms_.size()) atoms_.push_back(formula);
  if (box_.size() + position >= Monomial::max_variables) throw ArithmeticError("too many roots and exponentials");
  return {Polynomial::variable(int(box_.size() + position)), Polynomial(1)};
}

const Formula* Quotient::atom(int variable) const {
  return variable < std::ssize(box_) ? nullptr : &atoms_[variable - box_.size()];
}

Interval Quotient::range_of(int variable) const {
  return (atom(variable) != nullptr ? *atom(variable) : Formula(Polynomial::variable(variable))).over(box_);
}

Interval Quotient::values(const Polynomial& p) const {
  return p.evaluate<Interval>([this](int variable) { return range_of(variable); });
}

std::optional<Polynomial> Quotient::from_corner(const Polynomial& p) const {
  bool has_corner = true;
  Polynomial shifted = p.evaluate<Polynomial>([&](int i) {
    const Polynomial y = Polynomial::variable(i);
    if (atom(i) == nullptr) {
      has_corner &= box_[i].has_min() || box_[i].has_max();
      const bool upward = box_[i].has_min() && box_[i].max > 0;
      return upward || !box_[i].has_max() ? Polynomial(box_[i].min) + y : Polynomial(box_[i].max) - y;
    }
    const double least = range_of(i).lower;
    has_corner &= std::isfinite(least);
    return has_corner ? Polynomial(Rational(least)) + y : y;
  });
  return has_corner ? std::optional(std::move(shifted)) : std::nullopt;
}

Signs Quotient::signs(const Polynomial& p) const {
  const Signs by_values = Signs::of(values(p));
  const std::optional<Polynomial> shifted = is_settled(by_values) ? std::nullopt : from_corner(p);
  if (!shifted) return by_values;
  Signs sum{shifted->constant().sign() < 0, shifted->constant().is_zero(), shifted->constant().sign() > 0};
  for (const auto& [monomial, coefficient] : shifted->terms()) {
    // An exponential whose range starts at 0 never gets there.
    bool may_vanish = false;
    for (int k = 0; k < monomial.degree(); ++k) {
      const Formula* factor = atom(monomial[k]);
      may_vanish |= factor == nullptr || range_of(monomial[k]).lower != 0 || by_structure(*factor, box_).zero;
    }
    sum = of_sum(sum, {coefficient.sign() < 0, may_vanish, coefficient.sign() > 0});
  }
  return both(by_values, sum);
}

Interval Quotient::values() const {
  const Interval plain = values(numerator) / values(denominator);
  const std::optional<Polynomial> above = from_corner(numerator);
  const std::optional<Polynomial> below = from_corner(denominator);
  if (!above || !below) return plain;
  Interval ratios{infinity, -infinity};
  const auto compare = [&](Monomial monomial) {
    const Rational a = above->coefficient(monomial);
    const Rational b = below->coefficient(monomial);
    if (b.sign() > 0) {
      ratios = {std::min(ratios.lower, Interval(a / b).lower), std::max(ratios.upper, Interval(a / b).upper)};
    }
    if (b.sign() < 0 || (b.is_zero() && a.sign() < 0)) ratios.lower = -infinity;
    if (b.sign() < 0 || (b.is_zero() && a.sign() > 0)) ratios.upper = infinity;
  };
  compare({});
  for (const Polynomial* p : {&*above, &*below}) {
    for (const Polynomial::Term& term : p->terms()) compare(term.monomial);
  }
  return {std::max(plain.lower, ratios.lower), std::min(plain.upper, ratios.upper)};
}

}  // namespace foster
