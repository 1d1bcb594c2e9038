#include "lib/model/law.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>
#include <deque>

#include "lib/base/budget.hpp"
#include "lib/model/fault.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

using Quad = boost::multiprecision::cpp_bin_float_quad;

constexpr Int grid = Int(1) << 62;

/// Covers the rounding of a million operations on 113 bits, and the terms left out of the normalising sum.
constexpr double quad_error = 1e-26;

Quad to_quad(const Rational& value) {
  const double high = value.to_double();
  const Rational rest = value - Rational(high);
  return Quad(high) + rest.to_double() + (rest - Rational(rest.to_double())).to_double();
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

FiniteLaw::FiniteLaw(const Draw& draw, std::span<const Rational> parameters, bool are_exact) {
  std::vector<double> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), &Rational::to_double);
  check_parameters(draw, values);
  const Rational& p = parameters.back();
  if (p.sign() < 0 || (draw.law != Draw::Law::poisson && p > 1) ||
      (draw.law == Draw::Law::binomial && !parameters[0].is_integer())) {
    throw Fault(draw.place, "a parameter of this law is just out of its range");
  }
  if (parameters[0] == (draw.law == Draw::Law::geometric ? 1 : 0)) {
    masses_ = {{0, 1}};
  } else if (draw.law == Draw::Law::poisson) {
    round(p, Int(values[0]), [mean = to_quad(p)](Int k) { return mean / (k + 1); });
  } else if (draw.law == Draw::Law::geometric) {
    round((1 - p) / p, 0, [miss = to_quad(1 - p)](Int) { return miss; });
  } else if (last_ = Int(values[0]); p == 0 || p == 1) {
    masses_ = {{p == 0 ? 0 : last_, 1}};
  } else if (last_ > largest_exact_binomial || !are_exact) {
    const Int peak = std::min(last_, Int(double(last_ + 1) * values[1]));
    round(p * last_, peak, [this, odds = to_quad(p / (1 - p))](Int k) { return odds * (last_ - k) / (k + 1); });
  } else {
    Rational ways = 1;
    for (Int k = 0; k <= last_; ++k) {
      masses_.push_back({k, ways * p.pow(k) * (1 - p).pow(last_ - k)});
      ways = ways * (last_ - k) / (k + 1);
    }
  }
}

/// ratio(k) is p(k + 1) / p(k), which never rises with k. `peak` is at or beside the mode.
template <class Ratio>
void FiniteLaw::round(const Rational& mean, Int peak, Ratio ratio) {
  std::deque<Quad> terms{1};
  Int first = peak;
  const auto goes_on = [&](const Quad& term) {
    pulse(3);
    if (terms.size() > 2 * limits::outcomes)
      throw OutOfBudget(fmt::format("a draw has over {} likely values", limits::outcomes));
    return term > 1e-34;
  };
  while (goes_on(terms.back())) terms.push_back(terms.back() * ratio(first + std::ssize(terms) - 1));
  for (; first > 0 && goes_on(terms.front()); --first) terms.push_front(terms.front() / ratio(first - 1));
  Quad total = 0;
  for (const Quad& term : terms) total += term;

  std::vector<Quad> truths;
  Rational missing_mass = 1;
  Rational missing_mean = mean;
  for (Int k = first; k < first + std::ssize(terms); ++k) {
    const Quad truth = terms[k - first] / total;
    const auto units = Quad(truth * grid + 0.5).convert_to<Int>();
    if (units == 0 && std::abs(k - peak) > 1) continue;
    truths.push_back(truth);
    masses_.push_back({k, Rational(units) / grid});
    missing_mass -= masses_.back().probability;
    missing_mean -= masses_.back().probability * k;
  }
  // The mode and a neighbour make up the total and the mean.
  const auto low = std::min(peak, last_ - 1) - masses_.front().value;
  const Rational raised = missing_mean - missing_mass * masses_[low].value;
  masses_[low + 1].probability += raised;
  masses_[low].probability += missing_mass - raised;
  for (std::size_t i = 0; i < masses_.size(); ++i) {
    if (masses_[i].probability.sign() < 0) throw OutOfBudget("a draw is too nearly constant to round");
    deviations_.push_back(Quad(abs(to_quad(masses_[i].probability) - truths[i])).convert_to<double>() + quad_error);
  }
  tail_ratio_ = std::max(0.0, Quad(ratio(masses_.back().value)).convert_to<double>());
}

Range FiniteLaw::likely() const {
  const auto is_null = [](const Mass& mass) { return mass.probability.is_zero(); };
  const auto first = std::ranges::find_if_not(masses_, is_null);
  return {first->value, (std::find_if(first, masses_.end(), is_null) - 1)->value};
}

double FiniteLaw::error(int power) const {
  if (is_exact()) return 0;
  const auto size = [power](Int k) { return std::pow(double(1 + k), power); };
  double sum = 0;
  for (std::size_t i = 0; i < masses_.size(); ++i) sum += deviations_[i] * size(masses_[i].value);
  // Each value left out has p below 2^-62. Above, the sum of r^j (1 + j)^m is at most m! / (1 - r)^(m + 1).
  const Int below = masses_.front().value;
  const double above = std::tgamma(power + 1) / std::pow(1 - tail_ratio_, power + 1);
  sum += (double(below) * size(below) + above * size(masses_.back().value + 1)) / double(grid);
  return rounding_room * sum;
}

double FiniteLaw::moment(int power) const {
  double sum = error(power);
  for (const auto& [value, probability] : masses_) sum += probability.to_double() * std::pow(double(1 + value), power);
  return rounding_room * sum;
}

}  // namespace foster
