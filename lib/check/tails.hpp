#pragma once

#include "lib/check/domain.hpp"

namespace foster {

/// Bounds what is lost by rounding the laws of draws and cutting their tails.
///
/// Let T be the sum of a step's rounded draws and R = 1 + |s|_1. Given the draws, events pay at most
/// `cost` R^cost_degree (1 + T)^cost_power, their total weight is at most `rate`, and no variable changes by more
/// than `jump` (1 + T). Replacing the laws one at a time then moves a residual by at most the bounds below.
struct Tails {
  std::vector<const FiniteLaw*> laws;  // none if every draw is exact
  int draws = 0;
  double rate = 1;
  double jump = 1;
  double cost = 0;
  int cost_degree = 0;  // in the unbounded variables
  int cost_power = 0;
  double bounded_size = 1;  // R is at most this times 1 + the sum of |unbounded variables|

  /// A bound of the form size (1 + the sum of |unbounded variables|)^degree.
  struct Error {
    double size = 0;
    int degree = 0;
    Error operator+(const Error& other) const {
      return {rounding_room * (size + other.size), std::max(degree, other.degree)};
    }
    /// On the probe's cell.
    Polynomial on(const Model& model, Probe& probe) const;
    /// Its largest in a bounded box.
    double over(const Model& model, const Box& box) const;
  };

  /// Of the expected cost of a step.
  Error of_cost() const;
  /// Of the drift of a function whose values all lie within `range` of each other.
  Error of_bounded(double range) const;
  /// Of the drift of a piecewise polynomial.
  Error of_drift(const Piecewise& f) const;
  /// Of the drift of a function that is anywhere at most `largest` + |f| in size.
  Error of_capped(double largest, const Piecewise& f) const;

 private:
  double weighted_distance(int power) const;
};

/// The sum of the sizes of the coefficients, rounded up.
double coefficient_sum(const Polynomial& p);

}  // namespace foster
