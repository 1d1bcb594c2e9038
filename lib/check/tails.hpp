#pragma once

#include "lib/cells/moves.hpp"
#include "lib/check/domain.hpp"

namespace foster {

/// Bounds what is lost by rounding the laws of draws and cutting their tails.
///
/// Let T be the sum of a step's rounded and open draws, and R = 1 + |s|_1. Given the draws, events pay at most
/// `cost` R^cost_degree (1 + T)^cost_power, and their total weight is at most `rate` R^rate_degree. No variable changes
/// by more than `jump` (1 + T); or, if jumps scale, R becomes at most `jump` (R + T). Replacing the laws one at a time
/// then moves a residual by at most the bounds below.
struct Tails {
  std::vector<const FiniteLaw*> laws;    // that are rounded, and not open
  std::vector<const FiniteLaw*> pinned;  // what open laws are rounded to at the states of a table
  Expander::OpenLaws open;
  int draws = 0;  // 0 if every draw is exact
  double rate = 1;
  int rate_degree = 0;
  double jump = 1;
  bool jumps_scale = false;
  double cost = 0;
  int cost_degree = 0;  // in the unbounded variables
  int cost_power = 0;
  double bounded_size = 1;  // R is at most this times 1 + the sum of |unbounded variables|

  Tails() = default;
  /// For a model with draws that are not exact. Without a claim for `jump`, jumps scale.
  Tails(const Model& model, const std::optional<Rational>& claimed_jump);
  /// Widens the constants to cover a polynomial move, given its draws.
  void cover(const Model& model, Probe& probe, const Move& move);
  /// Takes the laws from the moves that were covered.
  void take_laws(const Moves& given_draws);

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
  /// Of the drift, within a box, of a function that is anywhere at most `largest` + |f| in size.
  double of_capped(const Model& model, const Box& box, double largest, const Piecewise& f) const;

 private:
  double distance(int power) const;
  double spread(int power) const;
  double weighted_distance(int power) const { return distance(power) * spread(power); }
};

/// The sum of the sizes of the coefficients, rounded up.
double coefficient_sum(const Polynomial& p);

}  // namespace foster
