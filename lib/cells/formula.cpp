#include "lib/cells/formula.hpp"

#include <algorithm>
#include <cmath>

#include "lib/model/evaluate.hpp"

namespace foster {

struct Formula::Tree {
  Op op;
  Formula a, b;
  std::size_t hash;
};

namespace {

template <class Number, class Function>
Number combine(Op op, const Number& a, const Number& b, Function function) {
  if (op == Op::add) return a + b;
  if (op == Op::subtract) return a - b;
  return op == Op::multiply ? a * b : function(op, a, b);
}

/// Every function but division is monotone in each operand where it has a value, and not negative but for log.
Interval interval_function(Op op, const Interval& a, const Interval& b) {
  if (op == Op::divide) return a / b;
  if (op == Op::power && a.lower < 0) return Interval::everything();
  const double least = op == Op::exp ? a.lower : std::max(a.lower, 0.0);
  const auto [low, high] =
      std::minmax({rounded_function(op, least, b.lower), rounded_function(op, least, b.upper),
                   rounded_function(op, a.upper, b.lower), rounded_function(op, a.upper, b.upper)});
  Interval result = Interval::around(low, high);
  if (op != Op::log) result.lower = std::max(result.lower, 0.0);
  return result;
}

/// The real numbers from range.min to range.max.
Interval enclose(const Range& range) {
  const Interval all = Interval::everything();
  return {range.has_min() ? Interval(Rational(range.min)).lower : all.lower,
          range.has_max() ? Interval(Rational(range.max)).upper : all.upper};
}

}  // namespace

Formula Formula::apply(Op op, const Formula& a, const Formula& b, Arithmetic arithmetic) {
  if (a.is_polynomial() && b.is_polynomial()) {
    const Polynomial& p = a.polynomial_;
    const Polynomial& q = b.polynomial_;
    if (op == Op::add) return p + q;
    if (op == Op::subtract) return p - q;
    if (op == Op::multiply && p.degree() + q.degree() <= Monomial::max_degree) return p * q;
    if (p.is_constant() && q.is_constant()) {
      if (arithmetic == Arithmetic::rounded) return exact_function(op, p.constant(), q.constant());
      if (const std::optional<Rational> exact = rational_function(op, p.constant(), q.constant())) return *exact;
    }
    const Int exponent = q.is_constant() ? q.constant().to_int().value_or(-1) : -1;
    if (op == Op::power && 0 <= exponent && exponent <= Monomial::max_degree / p.degree()) {
      Polynomial power(1);
      for (Int k = 0; k < exponent; ++k) power = power * p;
      return power;
    }
  }
  if (op == Op::divide && b.is_constant()) return a * (1 / b.constant());
  if (op == Op::multiply && (a.is_zero() || b.is_zero())) return {};
  if (op == Op::divide && a.is_zero()) return {};
  if (op == Op::add ? a.is_zero() : op == Op::multiply && a == 1) return b;
  if (op == Op::multiply ? b == 1 : op <= Op::subtract && b.is_zero()) return a;
  if ((op == Op::subtract || op == Op::divide) && a == b) return op == Op::divide ? 1 : 0;
  Formula result;
  result.tree_ = std::make_shared<const Tree>(Tree{op, a, b, mix_hash(mix_hash(std::size_t(op), a.hash()), b.hash())});
  return result;
}

Interval interval_of(Op op, const Interval& a, const Interval& b) { return combine(op, a, b, interval_function); }

Op Formula::op() const { return tree_->op; }
const Formula& Formula::left() const { return tree_->a; }
const Formula& Formula::right() const { return tree_->b; }

double Formula::at(std::span<const Int> point) const {
  if (!tree_) return polynomial_.at<double>(point);
  return combine(tree_->op, tree_->a.at(point), tree_->b.at(point), rounded_function);
}

double Formula::at_real(std::span<const double> point) const {
  if (!tree_) return polynomial_.evaluate<double>([point](int i) { return point[i]; });
  return combine(tree_->op, tree_->a.at_real(point), tree_->b.at_real(point), rounded_function);
}

Rational Formula::exactly_at(std::span<const Int> point) const {
  if (!tree_) return polynomial_.at<Rational>(point);
  return combine(tree_->op, tree_->a.exactly_at(point), tree_->b.exactly_at(point), exact_function);
}

ExactInterval Formula::enclosed_at(std::span<const Int> point, int bits) const {
  if (!tree_) return polynomial_.at<Rational>(point);
  const auto function = [bits](Op op, const ExactInterval& a, const ExactInterval& b) -> ExactInterval {
    if (a.is_point() && b.is_point()) {
      if (const std::optional<Rational> exact = rational_function(op, a.lower, b.lower)) return *exact;
    }
    if (op == Op::divide) return a / b;
    return op == Op::power ? a.pow(b, bits) : op == Op::sqrt ? a.sqrt(bits) : op == Op::exp ? a.exp(bits) : a.log(bits);
  };
  return combine(tree_->op, tree_->a.enclosed_at(point, bits), tree_->b.enclosed_at(point, bits), function);
}

Interval Formula::over(std::span<const Range> box) const {
  if (!tree_) return polynomial_.evaluate<Interval>([box](int i) { return enclose(box[i]); });
  return interval_of(tree_->op, tree_->a.over(box), tree_->b.over(box));
}

Formula Formula::restricted(std::span<const Range> box, Arithmetic arithmetic) const {
  if (tree_)
    return apply(tree_->op, tree_->a.restricted(box, arithmetic), tree_->b.restricted(box, arithmetic), arithmetic);
  const auto is_fixed = [box](int i) { return box[i].min == box[i].max; };
  const bool changes = std::ranges::any_of(polynomial_.terms(), [&](const Polynomial::Term& term) {
    for (int k = 0; k < term.monomial.degree(); ++k) {
      if (is_fixed(term.monomial[k])) return true;
    }
    return false;
  });
  if (!changes) return *this;
  return polynomial_.evaluate<Polynomial>(
      [&](int i) { return is_fixed(i) ? Polynomial(box[i].min) : Polynomial::variable(i); });
}

std::vector<int> Formula::variables() const {
  std::vector<int> found;
  if (tree_) {
    found = tree_->a.variables();
    std::ranges::copy(tree_->b.variables(), std::back_inserter(found));
  }
  for (const Polynomial::Term& term : polynomial_.terms()) {
    for (int k = 0; k < term.monomial.degree(); ++k) found.push_back(term.monomial[k]);
  }
  return found;
}

std::size_t Formula::hash() const { return tree_ ? tree_->hash : polynomial_.hash(); }

bool operator==(const Formula& a, const Formula& b) {
  if (a.tree_ == b.tree_) return a.polynomial_ == b.polynomial_;
  return a.tree_ && b.tree_ && a.tree_->hash == b.tree_->hash && a.tree_->op == b.tree_->op &&
         a.tree_->a == b.tree_->a && a.tree_->b == b.tree_->b;
}

}  // namespace foster
