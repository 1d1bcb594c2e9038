#include "lib/cells/probe.hpp"

#include <algorithm>
#include <utility>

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
    }
    if (landmarks != nullptr) std::exchange(landmarks, nullptr)->note_sign_changes(rest, region_.box());
    if (side) return decide(side->test) == side->holds;
    halve_a_variable_of(rest);
  }
}

/// Parts negative, zero and positive first; then doubles outward, or bisects.
void Probe::halve(int variable) {
  const Range range = region_.box()[variable];
  if (range.min > limits::magnitude || range.max < -limits::magnitude) throw ArithmeticError("an integer overflows");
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
  halve(std::ranges::min(formula.variables(), {}, urgency));
}

Int Probe::pin(int variable) {
  while (region_.box()[variable].min < region_.box()[variable].max) halve(variable);
  return region_.box()[variable].min;
}

Rational Probe::pin(const Formula& formula) {
  Formula rest = simplified(formula);
  for (; !rest.is_constant(); rest = simplified(rest)) pin(rest.variables().front());
  return rest.constant();
}

Int Probe::floor(const Formula& formula) {
  landmarks_ = nullptr;  // the steps of a floor go on for ever, and so would whatever compares with them
  const Formula rest = simplified(formula);
  if (!rest.is_affine() || rest.is_constant()) {
    const Rational value = pin(rest).floor();
    if (value.abs() > limits::magnitude) throw ArithmeticError("an integer overflows");
    return *value.to_int();
  }
  const auto at_least = [&](Int k) { return !is_positive(Rational(k) - rest); };
  Int low = 0;
  Int high = 1;
  const auto check_size = [&] {
    if (high - low > limits::magnitude) throw ArithmeticError("an integer overflows");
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
