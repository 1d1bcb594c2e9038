#include "lib/cells/law_formulas.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/budget.hpp"
#include "lib/model/law.hpp"

namespace foster {

// By Newton's formula, E f(D) is the sum over r of E C(D, r) times the r-th difference of f at 0.
Masses signed_law(const Formula& size, const std::optional<Formula>& chance, int moments) {
  Masses masses;
  Formula subsets = 1;  // E C(D, r)
  for (int r = 0; r <= moments; ++r) {
    masses.emplace_back(r, 0);
    Rational ways = 1;
    for (int j = r; j >= 0; --j) {
      masses[j].second += subsets * ways;
      ways = -ways * j / (r - j + 1);
    }
    subsets = subsets * (chance ? (size - r) * *chance : size) * (Rational(1) / (r + 1));
  }
  return masses;
}

Masses sketch_of(const Draw& draw, const std::vector<Rational>& parameters) {
  std::vector<double> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), &Rational::to_double);
  check_parameters(draw, values);
  const Rational& p = parameters.back();
  using enum Draw::Law;
  const Rational mean = draw.law == poisson ? p : draw.law == binomial ? parameters[0] * p : (1 - p) / p;
  const Rational variance = draw.law == poisson ? p : draw.law == binomial ? mean * (1 - p) : mean / p;
  if (variance < 25) return {};
  const Rational deviation(std::round(std::sqrt(variance.to_double())));
  const Rational low = std::max(Rational(), mean.floor() - deviation);
  const Rational high = mean.ceil() + deviation;
  return {{low, (high - mean) / (high - low)}, {high, (mean - low) / (high - low)}};
}

LumpedLaw::LumpedLaw(const Draw& draw, const std::vector<Formula>& parameters, Int last) {
  using enum Draw::Law;
  const Formula& p = parameters.back();
  const auto power = [](const Formula& base, Int exponent) {
    return Formula::apply(Op::power, base, Rational(exponent));
  };
  const auto over = [](const Formula& a, const Formula& b) { return Formula::apply(Op::divide, a, b); };
  // Each probability is a common factor times a term, so that a sum of them holds the factor once.
  const Formula factor = draw.law == poisson     ? Formula::apply(Op::exp, 0 - p, 0)
                         : draw.law == geometric ? p
                                                 : Formula::apply(Op::power, 1 - p, parameters[0]);
  const Formula base = draw.law == poisson ? p : draw.law == geometric ? 1 - p : over(p, 1 - p);
  Formula total;
  Formula shortfall;
  Rational ways = 1;
  for (Int k = 0; k < last; ++k) {
    pulse(10);
    const Formula term = k == 0 ? 1 : ways * power(base, k);
    masses.emplace_back(Rational(k), factor * term);
    total += term;
    shortfall += term * Rational(last - k);
    if (draw.law != geometric) ways = ways * (draw.law == binomial ? Rational(last - k) : 1) / (k + 1);
  }
  masses.emplace_back(Rational(last), draw.law == binomial ? factor * (ways * power(base, last)) : 1 - factor * total);
  if (draw.law != binomial)
    overshoot = (draw.law == poisson ? p : over(1 - p, p)) - Rational(last) + factor * shortfall;
}

}  // namespace foster
