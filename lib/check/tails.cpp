#include "lib/check/tails.hpp"

#include <algorithm>
#include <cmath>

#include "lib/check/rejected.hpp"

namespace foster {
namespace {

struct Size {
  double coefficients = 0;
  int degree = 0;
};

Size size_of(const Piecewise& f) {
  Size size;
  for (const Polynomial& p : f)
    size = {std::max(size.coefficients, coefficient_sum(p)), std::max(size.degree, p.degree())};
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

/// Bounds the sum over all draws of |true probability - rounded probability| (1 + T)^power.
double Tails::weighted_distance(int power) const {
  double error = 0;
  double moment = 1;
  for (const FiniteLaw* law : laws) {
    error = std::max(error, law->error(power));
    moment = std::max(moment, law->moment(power));
  }
  return laws.empty() ? 0 : rounding_room * draws * error * std::pow(moment, draws - 1);
}

Tails::Error Tails::of_cost() const { return {weighted_distance(cost_power) * cost, cost_degree}; }

Tails::Error Tails::of_bounded(double range) const { return {weighted_distance(0) * rate * range}; }

// With k the degree and N the sum of coefficients, one polynomial changes by at most
// N k jump (1 + T) (R + jump (1 + T))^(k - 1), and a change of piece adds at most 2 N R^j, where j is the degree of
// the pieces' differences.
Tails::Error Tails::of_drift(const Piecewise& f) const {
  if (laws.empty()) return {};
  const auto [coefficients, k] = size_of(f);
  int degree = std::max(k - 1, 0);
  for (const Polynomial& p : f) degree = std::max(degree, (p - f.front()).degree());
  return {weighted_distance(k) * rate * coefficients * (k + 2) * std::pow(2 * jump, k) * std::pow(bounded_size, degree),
          degree};
}

// Each of the two values is at most largest + N (R + jump (1 + T))^k in size.
Tails::Error Tails::of_capped(double largest, const Piecewise& f) const {
  if (laws.empty()) return {};
  const auto [coefficients, k] = size_of(f);
  return {weighted_distance(k) * rate * 2 * (largest + coefficients * std::pow(2 * jump * bounded_size, k)), k};
}

}  // namespace foster
