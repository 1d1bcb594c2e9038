#pragma once

#include <span>
#include <vector>

#include "lib/model/model.hpp"

namespace foster {

/// Throws Fault unless these are parameters that the draw's law can take.
void check_parameters(const Draw& draw, std::span<const double> parameters);

inline constexpr Int largest_exact_binomial = 64;
/// A factor that keeps a bound on an error true, although it is worked out in floating point.
inline constexpr double rounding_room = 1.001;

/// A law q of finite support that stands for a Poisson, geometric or binomial law p. It has p's total and p's mean.
/// Its probabilities are rounded to multiples of 2^-62, which ends the tails. A short binomial is exact.
class FiniteLaw {
 public:
  struct Mass {
    Int value = 0;
    Rational probability;
  };

  /// Throws Fault for bad parameters, and OutOfBudget past limits::outcomes. Unless `are_exact`, the parameters need
  /// only be right to 200 bits, and even a short binomial is rounded.
  FiniteLaw(const Draw& draw, std::span<const Rational> parameters, bool are_exact = true);

  const std::vector<Mass>& masses() const { return masses_; }
  bool is_exact() const { return deviations_.empty(); }
  /// Values that q gives some probability, one after another.
  Range likely() const;
  /// The largest value that p can take.
  Int last() const { return last_; }
  /// An upper bound on the sum over all k of |p(k) - q(k)| (1 + k)^power.
  double error(int power) const;
  /// An upper bound on the sum over all k of max(p(k), q(k)) (1 + k)^power.
  double moment(int power) const;

 private:
  template <class Ratio>
  void round(const Rational& mean, Int peak, Ratio ratio);

  std::vector<Mass> masses_;
  std::vector<double> deviations_;  // |p - q| at each mass
  double tail_ratio_ = 0;           // bounds p(k + 1) / p(k) beyond the masses
  Int last_ = Range::unbounded;
};

}  // namespace foster
