#include "lib/check/envelope.hpp"

#include <algorithm>

#include <set>
#include "lib/cells/quotient.hpp"
#include "lib/check/rejected.hpp"

namespace foster {
namespace {

constexpr int most_cleared_degree = 4;
constexpr std::size_t most_boxed_factors = 5;

/// Whether it is the exponential of a polynomial that falls without bound, and never rises far.
bool is_decaying(const Formula& f, std::span<const Range> box) {
  if (f.is_polynomial() || f.op() != Op::exp || !f.left().is_polynomial()) return false;
  const Interval exponent = f.left().over(box);
  return exponent.lower == -infinity && std::isfinite(exponent.upper);
}

/// Polynomials on either side of a formula, over a box.
class Bracketing {
 public:
  explicit Bracketing(std::span<const Range> box) : box_(box) {}

  Polynomial below(const Formula& f) const {
    if (f.is_polynomial()) return f.polynomial();
    if (f.op() == Op::power && f.left().is_polynomial() && !std::isfinite(values(f).upper)) return power_bound(f, -1);
    return finite(values(f).lower);
  }

  Polynomial above(const Formula& f) const {
    if (f.is_polynomial()) return f.polynomial();
    if (const double most = values(f).upper; std::isfinite(most)) return Rational(most);
    const Formula& a = f.left();
    const Formula& b = f.right();
    switch (f.op()) {
      case Op::add:
        return above(a) + above(b);
      case Op::subtract:
        return above(a) - below(b);
      case Op::multiply:
        require_tame(!signs_of(a, box_).negative && !signs_of(b, box_).negative);
        if (const double most = damped_bound(a, b); std::isfinite(most)) return Rational(most);
        return above(a) * above(b);
      case Op::divide:
        if (const std::optional<Polynomial> bound = linear_bound(f)) return *bound;
        require_tame(!signs_of(a, box_).negative);
        return above(a).scaled(1 / least_positive(b));
      case Op::log: {
        // The tangent at the least value.
        const Rational least = least_positive(a);
        return finite(Formula::apply(Op::log, least, 0).over({}).upper) + (above(a) - least).scaled(1 / least);
      }
      default:
        require_tame(f.op() != Op::exp);
        return power_bound(f, 1);
    }
  }

 private:
  static void require_tame(bool holds) {
    require(holds, "a rate or a cost is not shown to lie between two polynomials");
  }

  static Polynomial finite(double value) {
    require_tame(std::isfinite(value));
    return Rational(value);
  }

  Interval values(const Formula& f) const { return values_of(f, box_); }

  Rational least_positive(const Formula& f) const {
    const double least = values(f).lower;
    require_tame(least > 0);
    return finite(least).constant();
  }

  /// Of a polynomial of degree k times exp(u), with u <= m. Then exp(u) <= exp(m) / (1 + (m - u) / k)^k.
  double damped_bound(const Formula& p, const Formula& decay) const {
    if (!p.is_polynomial() || p.is_constant() || !is_decaying(decay, box_)) return infinity;
    const Rational most(values(decay.left()).upper);
    const int k = p.polynomial().degree();
    const Formula below = Formula::apply(Op::power, 1 + (most - decay.left()) * (Rational(1) / k), k);
    return (values(Formula::apply(Op::divide, p, below)) * Formula::apply(Op::exp, most, 0).over({})).upper;
  }

  /// A ratio such as x y / (x + y) is at most a multiple of 1 + the sum of its variables.
  std::optional<Polynomial> linear_bound(const Formula& f) const {
    std::vector<int> variables = f.variables();
    Polynomial size(1);
    for (const int i : std::set(variables.begin(), variables.end())) {
      if (box_[i].min >= 0) size += Polynomial::variable(i);
    }
    const double most = values(Formula::apply(Op::divide, f, size)).upper;
    return std::isfinite(most) ? std::optional(size.scaled(Rational(most))) : std::nullopt;
  }

  /// For a >= m > 0, a^e is at most a^n m^(e - n) if n >= e, and at least that if n <= e.
  Polynomial power_bound(const Formula& f, int side) const {
    const Formula exponent = f.op() == Op::sqrt ? Rational(1) / 2 : f.right();
    require_tame(exponent.variables().empty());
    const ExactInterval range = exponent.enclosed_at({}, 128);
    const Rational whole = side > 0 ? range.upper.ceil() : range.lower.floor();
    require_tame(0 <= whole && whole <= Monomial::max_degree);
    const Interval rest = Formula::apply(Op::power, least_positive(f.left()), exponent - whole).over({});
    const Polynomial base = above(f.left());
    Polynomial bound = finite(side > 0 ? rest.upper : rest.lower);
    for (int k = 0; k < whole; ++k) bound = bound * base;
    return bound;
  }

  std::span<const Range> box_;
};

/// The formulas of one mixture, each as a sum of polynomials times factors, over a common denominator.
class Factoring {
 public:
  /// The index of each factor, or `none`, with its polynomial.
  using Terms = std::vector<std::pair<int, Polynomial>>;
  static constexpr int none = -1;

  Factoring(const std::vector<Formula>& formulas, std::span<const Range> box, Envelopes::Ratios ratios) : box_(box) {
    int degree = 0;
    for (const Formula& formula : formulas) {
      const std::optional<Quotient> ratio = ratios == Envelopes::Ratios::cleared ? quotient(formula) : std::nullopt;
      if (!ratio || !can_clear(*ratio) || std::ranges::count(divisors_, ratio->denominator) > 0) continue;
      divisors_.push_back(ratio->denominator);
      degree += ratio->denominator.degree();
    }
    if (degree > most_cleared_degree) divisors_.clear();
    for (const Formula& formula : formulas) terms.push_back(factored(formula));
  }

  /// The product of the divisors, but for one.
  Polynomial denominator(const Polynomial& without = {}) const {
    Polynomial product(1);
    for (const Polynomial& divisor : divisors_) product = divisor == without ? product : product * divisor;
    return product;
  }

  std::vector<Formula> factors;
  std::vector<Terms> terms;

 private:
  std::optional<Quotient> quotient(const Formula& formula) const try {
    Quotient ratio(formula, box_);
    if (!ratio.signs(ratio.denominator).positive) {
      ratio.numerator = -ratio.numerator;
      ratio.denominator = -ratio.denominator;
    }
    return ratio;
  } catch (const ArithmeticError&) {
    return std::nullopt;
  }

  static bool can_clear(const Quotient& ratio) {
    const auto is_atom = [&](int i) { return ratio.atom(i) != nullptr; };
    return !ratio.denominator.is_constant() && !ratio.signs(ratio.denominator).negative &&
           std::ranges::none_of(Formula(ratio.denominator).variables(), is_atom);
  }

  int index(const Formula& factor) {
    if (factor == 1) return none;
    if (std::ranges::count(factors, factor) == 0) factors.push_back(factor);
    return int(std::ranges::find(factors, factor) - factors.begin());
  }

  Terms factored(const Formula& formula) {
    if (formula.is_polynomial()) return {{none, formula.polynomial() * denominator()}};
    const std::optional<Quotient> ratio = quotient(formula);
    if (!ratio) return {{index(formula), denominator()}};
    const bool is_cleared = std::ranges::count(divisors_, ratio->denominator) > 0;
    const auto meaning = [&](int i) { return ratio->atom(i) != nullptr ? *ratio->atom(i) : Polynomial::variable(i); };
    const Formula below = is_cleared ? 1 : ratio->denominator.evaluate<Formula>(meaning);
    if (!below.variables().empty()) return {{index(formula), denominator()}};

    const Polynomial multiple = denominator(is_cleared ? ratio->denominator : Polynomial());
    Terms result;
    const auto add = [&](Monomial monomial, const Rational& coefficient) {
      Formula factor = Formula::apply(Op::divide, 1, below);
      Monomial plain;
      for (int k = 0; k < monomial.degree(); ++k) {
        const Formula* atom = ratio->atom(monomial[k]);
        if (atom != nullptr) factor = factor * *atom;
        if (atom == nullptr) plain = plain * Monomial(monomial[k]);
      }
      if (is_decaying(factor, box_) && plain.degree() > 0 && !signs_of(Polynomial(plain, 1), box_).negative)
        factor = Polynomial(std::exchange(plain, {}), 1) * factor;
      const Rational known = factor.is_constant() ? std::exchange(factor, 1).constant() : 1;
      if (!coefficient.is_zero()) result.emplace_back(index(factor), Polynomial(plain, known * coefficient) * multiple);
    };
    add({}, ratio->numerator.constant());
    for (const auto& [monomial, coefficient] : ratio->numerator.terms()) add(monomial, coefficient);
    return result;
  }

  std::span<const Range> box_;
  std::vector<Polynomial> divisors_;
};

/// Values of the factors whose convex hull holds the true ones. The first few that vary take both ends. The k others
/// lie in the simplex that goes k times as far as each one's upper end, which has k + 1 corners and not 2^k.
std::vector<std::vector<Polynomial>> corner_values(const std::vector<Formula>& factors, std::span<const Range> box) {
  const Bracketing bracketing(box);
  std::vector<std::vector<Polynomial>> corners(1);
  std::vector<std::size_t> boxed;
  std::vector<std::size_t> others;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    corners[0].push_back(bracketing.below(factors[k]));
    (boxed.size() < most_boxed_factors && !factors[k].variables().empty() ? boxed : others).push_back(k);
  }
  for (const std::size_t k : others) {
    std::vector<Polynomial> corner = corners[0];
    corner[k] += (bracketing.above(factors[k]) - corner[k]).scaled(Int(others.size()));
    corners.push_back(std::move(corner));
  }
  for (const std::size_t k : boxed) {
    const Polynomial upper = bracketing.above(factors[k]);
    for (std::size_t count = corners.size(), c = 0; c < count; ++c) {
      std::vector<Polynomial> corner = corners[c];
      corner[k] = upper;
      corners.push_back(std::move(corner));
    }
  }
  return corners;
}

bool is_polynomial(const Mixture::Part& part) {
  return part.move->cost.is_polynomial() &&
         std::ranges::all_of(part.move->transitions, &Formula::is_polynomial, &Move::Transition::weight);
}

}  // namespace

std::vector<Mixture> Envelopes::corners(Probe& probe, std::vector<Mixture> mixtures, Ratios ratios) {
  std::vector<Mixture> result;
  for (Mixture& mixture : mixtures) {
    if (std::ranges::all_of(mixture.parts, is_polynomial)) {
      result.push_back(std::move(mixture));
      continue;
    }
    std::vector<Formula> formulas;
    for (const auto& [move, weight] : mixture.parts) {
      formulas.push_back(probe.simplified(move->cost));
      for (const Move::Transition& each : move->transitions) formulas.push_back(probe.simplified(each.weight));
    }
    const Factoring factoring(formulas, probe.region().box(), ratios);
    for (const std::vector<Polynomial>& values : corner_values(factoring.factors, probe.region().box())) {
      auto terms = factoring.terms.begin();
      const auto next_formula = [&] {
        Polynomial sum;
        for (const auto& [factor, p] : *terms++) sum += factor == Factoring::none ? p : p * values[factor];
        return sum;
      };
      Mixture& corner = result.emplace_back(mixture);
      corner.is_corner = true;
      corner.total = corner.total * factoring.denominator();
      for (Mixture::Part& part : corner.parts) {
        Move move = *part.move;
        move.cost = next_formula();
        for (Move::Transition& transition : move.transitions) transition.weight = next_formula();
        part.move = &*moves_.insert(std::move(move)).first;
      }
    }
  }
  return result;
}

}  // namespace foster
