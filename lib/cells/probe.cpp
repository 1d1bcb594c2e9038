#include "lib/cells/probe.hpp"

#include <algorithm>
#include <utility>

#include "lib/base/budget.hpp"
#include "lib/cells/quotient.hpp"
#include "lib/model/limits.hpp"

namespace foster {

bool Probe::decide(const Test& test) {
  if (const std::optional<bool> known = region_.answer(test)) return *known;
  const bool holds = oracle_(test);
  region_.restrict(test, holds);
  return holds;
}

bool Probe::is_positive(const Formula& formula) {
  Landmarks* landmarks = landmarks_;
  if (formula.is_constant()) return formula.constant().sign() > 0;
  for (Formula rest = simplified(formula);; rest = simplified(rest)) {
    if (rest.is_constant()) return rest.constant().sign() > 0;
    const std::optional<Side> side = rest.is_affine() ? Side::where_positive(rest.polynomial()) : std::nullopt;
    if (side) {
      if (const std::optional<bool> known = region_.answer(side->test)) return *known == side->holds;
    } else if (const Interval values = rest.over(region_.box()); values.lower > 0 || values.upper <= 0) {
      return values.lower > 0;
    } else if (const std::vector<int> read = rest.variables();
               !rest.is_polynomial() || std::ranges::any_of(read, [this](int i) { return is_unbounded(i); })) {
      // Only here could halving go on for ever.
      const Signs signs = signs_of(rest, region_.box());
      if (!signs.positive || !(signs.zero || signs.negative)) return signs.positive;
    }
    if (landmarks != nullptr) std::exchange(landmarks, nullptr)->note_sign_changes(rest, region_.box());
    if (side) return decide(side->test) == side->holds;
    halve_a_variable_of(without_signed_factors(rest));
  }
}

void Probe::overflow() const {
  if (arithmetic_ == Arithmetic::rounded) throw ArithmeticError("an integer overflows");
  throw Undecidable("the states do not part into finitely many cells, each with the same guards and affine updates");
}

/// Halving a variable that multiplies the whole of a polynomial, and is never 0, would tell nothing of its sign.
Formula Probe::without_signed_factors(const Formula& formula) const {
  if (!formula.is_polynomial() || !formula.constant().is_zero()) return formula;
  for (const int i : formula.variables()) {
    if (!is_unbounded(i) || region_.box()[i].contains(0)) continue;
    Polynomial rest;
    for (const auto& [monomial, coefficient] : formula.polynomial().terms()) {
      Monomial others;
      bool found = false;
      for (int k = 0; k < monomial.degree(); ++k) {
        if (monomial[k] != i || std::exchange(found, true)) others = others * Monomial(monomial[k]);
      }
      rest += Polynomial(others, coefficient);
    }
    if (!rest.is_constant() && rest * Polynomial::variable(i) == formula.polynomial())
      return without_signed_factors(rest);
  }
  return formula;
}

/// Parts negative, zero and positive first; then doubles outward, or bisects.
void Probe::halve(int variable) {
  const Range range = region_.box()[variable];
  if (range.min > limits::magnitude || range.max < -limits::magnitude) overflow();
  Int cut = 0;
  if (range.contains(0)) {
    cut = range.max > 0 ? 1 : 0;
  } else if (!range.is_bounded()) {
    cut = range.has_min() ? 2 * range.min : 2 * range.max + 1;
  } else {
    cut = range.min + range.size() / 2;
  }
  decide(Test::at_least(variable, cut));
}

void Probe::halve_a_variable_of(const Formula& formula) {
  const auto urgency = [this](int variable) {
    const Range& range = region_.box()[variable];
    return std::pair(!range.contains(0), range.is_bounded() ? range.size() : Range::unbounded);
  };
  const std::vector<int> variables = formula.variables();
  if (variables.empty()) throw Undecidable("an irrational number is too near a fraction to tell them apart");
  halve(std::ranges::min(variables, {}, urgency));
}

Int Probe::pin(int variable) {
  while (region_.box()[variable].min < region_.box()[variable].max) halve(variable);
  return region_.box()[variable].min;
}

Formula Probe::pin_variables(const Formula& formula) {
  Formula rest = simplified(formula);
  for (; !rest.is_constant() && !rest.variables().empty(); rest = simplified(rest)) pin(rest.variables().front());
  return rest;
}

Rational Probe::pin(const Formula& formula) {
  const Formula value = pin_variables(formula);
  if (!value.is_constant()) throw Undecidable("a number that must be a fraction is not known to be one");
  return value.constant();
}

Int Probe::floor(const Formula& formula) {
  landmarks_ = nullptr;  // the steps of a floor go on for ever, and so would whatever compares with them
  const Formula rest = simplified(formula);
  if (!rest.is_affine() || rest.is_constant()) {
    const Formula pinned = pin_variables(rest);
    Rational value = pinned.enclosed_at({}, 256).upper.floor();
    while (is_negative(pinned - value) && value.abs() <= limits::magnitude) value -= 1;
    if (value.abs() > limits::magnitude) throw ArithmeticError("an integer overflows");
    return *value.to_int();
  }
  const auto at_least = [&](Int k) { return !is_positive(Rational(k) - rest); };
  Int low = 0;
  Int high = 1;
  const auto check_size = [&] {
    if (high - low > limits::magnitude) overflow();
  };
  for (; !at_least(low); check_size()) high = std::exchange(low, std::min<Int>(-1, 2 * low));
  for (; at_least(high); check_size()) low = std::exchange(high, 2 * high);
  while (high - low > 1) {
    const Int middle = low + (high - low) / 2;
    (at_least(middle) ? low : high) = middle;
  }
  return low;
}

Polynomial Probe::to_lattice_map(const Formula& formula) {
  const auto is_lattice_map = [](const Formula& candidate) {
    return candidate.is_affine() && std::ranges::all_of(candidate.polynomial().terms(), [](const auto& term) {
             return term.coefficient.is_integer() && term.coefficient.abs() <= limits::magnitude;
           });
  };
  Formula rest = formula;
  while (!is_lattice_map(rest)) {
    rest = simplified(rest);
    if (!is_lattice_map(rest)) halve_a_variable_of(rest);
  }
  return rest.polynomial();
}

}  // namespace foster
