#include "lib/model/law.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/geometric.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <cmath>

#include "lib/base/budget.hpp"
#include "lib/model/fault.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

constexpr Int grid = Int(1) << 52;
constexpr Int largest_exact_binomial = 64;

/// Walks both ways from the mode until the probability rounds to zero.
template <class Distribution>
std::vector<Mass> rounded(const Distribution& law, Int last) {
  const Int peak = std::min(last, Int(boost::math::mode(law)));
  std::vector<Mass> masses{{peak, 1}};
  for (const Int step : {-1, 1}) {
    for (Int k = peak + step; 0 <= k && k <= last; k += step) {
      const Int units = std::llround(boost::math::pdf(law, double(k)) * double(grid));
      if (units == 0) break;
      masses.push_back({k, Rational(units) / grid});
      masses.front().probability -= masses.back().probability;
      if (masses.size() > limits::outcomes) {
        throw OutOfBudget(fmt::format("a draw has over {} likely values", limits::outcomes));
      }
    }
  }
  std::ranges::sort(masses, {}, &Mass::value);
  return masses;
}

std::vector<Mass> exact_binomial(Int trials, const Rational& p) {
  std::vector<Mass> masses;
  Rational ways = 1;
  for (Int k = 0; k <= trials; ++k) {
    masses.push_back({k, ways * p.pow(k) * (1 - p).pow(trials - k)});
    ways = ways * (trials - k) / (k + 1);
  }
  return masses;
}

}  // namespace

void check_parameters(const Draw& draw, std::span<const double> parameters) {
  const auto require = [&](bool holds, int k, std::string_view rule) {
    if (!holds) throw Fault(draw.parameters[k].place, fmt::format("{}, not {:g}", rule, parameters[k]));
  };
  const double first = parameters[0];
  if (draw.law == Draw::Law::poisson) {
    require(0 <= first && first <= 1e12, 0, "the mean of a Poisson law is from 0 to 1e12");
  } else if (draw.law == Draw::Law::geometric) {
    require(1e-12 <= first && first <= 1, 0, "p of a geometric law is from 1e-12 to 1");
  } else if (draw.law == Draw::Law::binomial) {
    require(0 <= first && first <= 1e12 && first == std::floor(first), 0, "n of a binomial law is a whole number");
    require(0 <= parameters[1] && parameters[1] <= 1, 1, "p of a binomial law is from 0 to 1");
  }
}

std::vector<Mass> finite_law(const Draw& draw, std::span<const Rational> parameters) {
  std::vector<double> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), &Rational::to_double);
  check_parameters(draw, values);
  if (parameters[0] == (draw.law == Draw::Law::geometric ? 1 : 0)) return {{0, 1}};
  if (draw.law == Draw::Law::poisson) return rounded(boost::math::poisson(values[0]), limits::magnitude);
  if (draw.law == Draw::Law::geometric) return rounded(boost::math::geometric(values[0]), limits::magnitude);
  const auto trials = Int(values[0]);
  if (parameters[1] == 0 || parameters[1] == 1) return {{parameters[1] == 0 ? 0 : trials, 1}};
  if (trials <= largest_exact_binomial) return exact_binomial(trials, parameters[1]);
  return rounded(boost::math::binomial(values[0], values[1]), trials);
}

}  // namespace foster
