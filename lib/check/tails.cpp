#include "lib/check/tails.hpp"

#include <algorithm>
#include <cmath>

#include "lib/check/growth.hpp"
#include "lib/check/rejected.hpp"

namespace foster {
namespace {

struct Size {
  double coefficients = 0;
  int degree = 0;
};

Size size_of(const Piecewise& f, const Rational& less = 0) {
  Size size;
  for (const Polynomial& p : f)
    size = {std::max(size.coefficients, coefficient_sum(p - less)), std::max(size.degree, p.degree())};
  return size;
}

}  // namespace

double coefficient_sum(const Polynomial& p) {
  Rational sum = p.constant().abs();
  for (const Polynomial::Term& term : p.terms()) sum += term.coefficient.abs();
  // The errors are products of this, and must not underflow.
  return sum.is_zero() ? 0 : std::max(Interval(sum).upper, 1e-100);
}

Polynomial Tails::Error::on(const Model& model, Probe& probe) const {
  if (size == 0) return {};
  require(std::isfinite(size), "the tail of a draw cannot be bounded");
  const Polynomial base = Polynomial(1) + (model.is_finite() ? Polynomial() : norm_of_x(model, probe));
  Polynomial result{Rational(size)};
  for (int k = 0; k < degree; ++k) result = result * base;
  return result;
}

double Tails::Error::over(const Model& model, const Box& box) const {
  double base = 1;
  for (int i = 0; i < model.state_size(); ++i) {
    if (!model.state[i].range.is_bounded()) base += double(std::max(-box[i].min, box[i].max));
  }
  return rounding_room * size * std::pow(base, degree);
}

Tails::Tails(const Model& model, const std::optional<Rational>& claimed_jump)
    : draws(int(Region(model).box().size()) - model.situation_size()), jumps_scale(!claimed_jump) {
  if (claimed_jump) jump = std::max(1.0, Interval(*claimed_jump).upper);
  for (const Variable& variable : model.state) {
    if (!variable.range.is_bounded()) continue;
    if (claimed_jump) jump = std::max(jump, double(variable.range.size()));
    bounded_size += double(std::max(-variable.range.min, variable.range.max));
  }
}

void Tails::cover(const Model& model, Probe& probe, const Move& move) {
  const Formula price = probe.simplified(move.cost);
  const int degree = polynomial_of(price).degree();
  std::vector<Range> ranges;
  for (const Variable& variable : model.state) ranges.push_back(variable.range);
  cost = std::max(cost, rounding_room * coefficient_sum(price.polynomial()) * std::pow(bounded_size, degree));
  cost_degree = std::max(cost_degree, degree_in_large(price.polynomial(), ranges, model.state_size()));
  cost_power = std::max(cost_power, degree);

  Interval total;
  for (const Move::Transition& transition : move.transitions) {
    Interval size(1.0);
    for (const Formula& image : transition.jump->map()) size += Interval(coefficient_sum(image.polynomial()));
    if (jumps_scale) jump = std::max(jump, size.upper);
    if (!model.continuous) continue;
    const Formula weight = probe.simplified(transition.weight);
    if (const double most = weight.over(probe.region().box()).magnitude(); std::isfinite(most)) {
      total += Interval(most);
      continue;
    }
    // Faster than this, or with jumps that scale, the chain might explode.
    const auto is_state = [&](int i) { return i < model.state_size(); };
    require(!jumps_scale && weight.is_affine() && std::ranges::all_of(weight.variables(), is_state),
            "an event with a draw has a rate that grows too fast");
    total += Interval(coefficient_sum(weight.polynomial())) * Interval(bounded_size);
    rate_degree = 1;
  }
  rate = std::max(rate, total.upper);
}

void Tails::take_laws(const Moves& given_draws) {
  laws = given_draws.rounded_laws();
  open = given_draws.open_laws();
  if (open.are_met) cost_degree = cost_power;
}

/// Bounds the sum over the values k of one draw of |true probability - rounded probability| (1 + k)^power.
double Tails::distance(int power) const {
  double most = 0;
  for (const auto* list : {&laws, &pinned}) {
    for (const FiniteLaw* law : *list) most = std::max(most, law->error(power));
  }
  return most;
}

/// The number of draws, times the most by which all but one of them multiply the mean of (R + T)^power. A Poisson or
/// binomial draw D of mean m has E (z + D)^n <= (z + n + m)^n.
double Tails::spread(int power) const {
  double moment = open.are_met ? std::pow(1 + power + open.mean, power) + distance(power) : 1;
  for (const FiniteLaw* law : laws) moment = std::max(moment, law->moment(power));
  return rounding_room * draws * std::pow(moment, draws - 1);
}

Tails::Error Tails::of_cost() const { return {weighted_distance(cost_power) * cost, cost_degree}; }

Tails::Error Tails::of_bounded(double range) const { return {weighted_distance(0) * rate * range, rate_degree}; }

// With k the degree and N the sum of coefficients, one polynomial changes by at most
// N k jump (1 + T) (R + jump (1 + T))^(k - 1), and a change of piece adds at most 2 N R^j, where j is the degree of
// the pieces' differences.
Tails::Error Tails::of_drift(const Piecewise& f) const {
  require(!open.are_met || size_of(f).degree <= Expander::open_moments,
          "a function's degree is too high for a law that reads the state");
  if (laws.empty()) return {};
  const int k = size_of(f).degree;
  const double coefficients = std::min(size_of(f).coefficients, size_of(f, f.front().constant()).coefficients);
  if (jumps_scale) return {weighted_distance(k) * rate * 2 * coefficients * std::pow(jump * bounded_size, k), k};
  int degree = std::max(k - 1, 0);
  for (const Polynomial& p : f) degree = std::max(degree, (p - f.front()).degree());
  return {weighted_distance(k) * rate * coefficients * (k + 2) * std::pow(2 * jump, k) * std::pow(bounded_size, degree),
          degree + rate_degree};
}

// Each of the two values is at most largest + N (R + jump (1 + T))^k in size, or largest + N (jump (R + T))^k, and
// (a + b)^k <= 2^k (a^k + b^k) / 2.
double Tails::of_capped(const Model& model, const Box& box, double largest, const Piecewise& f) const {
  if (draws == 0) return 0;
  Piecewise varying = f;
  double constant = 0;
  for (Polynomial& p : varying) {
    constant = std::max(constant, coefficient_sum(p.constant()));
    p -= p.constant();
  }
  const auto [coefficients, k] = size_of(varying);
  const double reach = Error{std::pow(bounded_size * (jumps_scale ? jump : 1), k), k}.over(model, box);
  const double of_state = distance(0) * reach;
  const double of_draws = distance(k) * std::pow(jump, k);
  const double each = weighted_distance(0) * (largest + constant) +
                      spread(k) * coefficients * std::pow(2, k) * (of_state + of_draws) / 2;
  return Error{2 * rate * each, rate_degree}.over(model, box);
}

}  // namespace foster
