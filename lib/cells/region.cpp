#include "lib/cells/region.hpp"

#include <algorithm>
#include <numeric>

namespace foster {
namespace {

constexpr int tightening_passes = 3;

WideInt floor_divide(WideInt a, WideInt b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }
WideInt ceil_divide(WideInt a, WideInt b) { return -floor_divide(-a, b); }

/// A bound too large to store is weakened, never strengthened.
Int lower_bound(WideInt value) {
  return value < -Region::largest ? -Range::unbounded : Int(std::min<WideInt>(value, Region::largest));
}
Int upper_bound(WideInt value) { return -lower_bound(-value); }

std::optional<Int> small_integer(const Rational& value) {
  return value.abs() < Region::largest ? value.to_int() : std::nullopt;
}

}  // namespace

Int LinearForm::coefficient(int variable) const {
  const auto found = std::ranges::find(terms, variable, &Term::variable);
  return found == terms.end() ? 0 : found->coefficient;
}

Polynomial LinearForm::to_polynomial() const {
  Polynomial sum;
  for (const Term& term : terms) sum += Polynomial(Monomial(term.variable), term.coefficient);
  return sum;
}

std::optional<Side> Side::where_positive(const Polynomial& affine) {
  // Scale so that the first coefficient is 1 and then all are the least integers: form > bound, or form < bound.
  Rational scale = 1 / affine.terms().front().coefficient;
  for (const Polynomial::Term& term : affine.terms()) scale = clearing(scale, term.coefficient);
  Side side{.holds = scale.sign() > 0};
  for (const Polynomial::Term& term : affine.terms()) {
    const std::optional<Int> coefficient = small_integer(term.coefficient * scale);
    if (!coefficient) return std::nullopt;
    side.test.form.terms.push_back({term.monomial[0], *coefficient});
  }
  const Rational bound = -affine.constant() * scale;
  const std::optional<Int> threshold = small_integer(side.holds ? bound.floor() + 1 : bound.ceil());
  if (!threshold) return std::nullopt;
  side.test.threshold = *threshold;
  return side;
}

Region::Region(const Model& model) {
  for (int slot = 0; slot < model.situation_size(); ++slot) box_.push_back(model.variable(slot).range);
  const auto draws = std::ranges::count_if(model.events, [](const Event& event) { return event.draw.has_value(); });
  box_.resize(std::min<std::size_t>(box_.size() + draws, Monomial::max_variables), {.min = 0});
}

Range Region::range_over_box(const LinearForm& form, int without) const {
  WideInt least = 0;
  WideInt most = 0;
  bool has_least = true;
  bool has_most = true;
  for (const auto& [variable, coefficient] : form.terms) {
    if (variable == without) continue;
    const Range range = coefficient > 0 ? box_[variable] : Range{-box_[variable].max, -box_[variable].min};
    has_least &= range.has_min();
    has_most &= range.has_max();
    if (has_least) least += WideInt(std::abs(coefficient)) * range.min;
    if (has_most) most += WideInt(std::abs(coefficient)) * range.max;
  }
  return {has_least ? lower_bound(least) : -Range::unbounded, has_most ? upper_bound(most) : Range::unbounded};
}

std::optional<bool> Region::answer(const Test& test) const {
  Range range = range_over_box(test.form);
  if (const auto band = std::ranges::find(bands_, test.form, &Band::form); band != bands_.end()) {
    range = {std::max(range.min, band->range.min), std::min(range.max, band->range.max)};
  }
  if (range.min >= test.threshold) return true;
  if (range.max < test.threshold) return false;
  return std::nullopt;
}

bool Region::narrow(Range& range, const Range& to) {
  const Range before = range;
  range = {std::max(range.min, to.min), std::min(range.max, to.max)};
  empty_ |= range.min > range.max;
  return range != before;
}

bool Region::tighten(const Band& band) {
  bool changed = false;
  for (const auto& [variable, coefficient] : band.form.terms) {
    // coefficient * variable lies in band.range less the range of the other terms.
    const Range rest = range_over_box(band.form, variable);
    Range implied;
    if (band.range.has_min() && rest.has_max()) {
      const WideInt least = WideInt(band.range.min) - rest.max;
      if (coefficient > 0) implied.min = lower_bound(ceil_divide(least, coefficient));
      if (coefficient < 0) implied.max = upper_bound(floor_divide(least, coefficient));
    }
    if (band.range.has_max() && rest.has_min()) {
      const WideInt most = WideInt(band.range.max) - rest.min;
      if (coefficient > 0) implied.max = upper_bound(floor_divide(most, coefficient));
      if (coefficient < 0) implied.min = lower_bound(ceil_divide(most, coefficient));
    }
    changed |= narrow(box_[variable], implied);
  }
  return changed;
}

void Region::restrict(const Test& test, bool holds) {
  const Range side = holds ? Range{.min = test.threshold} : Range{.max = test.threshold - 1};
  if (test.form.terms.size() == 1 && test.form.terms[0].coefficient == 1) {
    narrow(box_[test.form.terms[0].variable], side);
  } else if (const auto band = std::ranges::find(bands_, test.form, &Band::form); band != bands_.end()) {
    narrow(band->range, side);
  } else {
    bands_.push_back({test.form, side});
  }
  bool changed = true;
  for (int pass = 0; pass < tightening_passes && changed && !empty_; ++pass) {
    changed = false;
    for (const Band& band : bands_) changed |= tighten(band);
  }
}

}  // namespace foster
