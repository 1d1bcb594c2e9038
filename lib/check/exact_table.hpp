#pragma once

#include "lib/check/table.hpp"

// Residuals in fractions, for chains whose relative values span more digits than a double has.

namespace foster {

/// A move from one state, times the probability that its menu applies.
struct ExactRow {
  ExactInterval cost;
  std::vector<std::pair<Point, ExactInterval>> jumps;
  int action = 0;  // in a menu of the minimiser
};

/// Rows for the minimiser to choose from. A policy leaves one in each.
using ExactMenu = std::vector<ExactRow>;

/// The residual at a state is the sum over these of the least value of a row. The minimiser's come last, one
/// for each joint observation. Irrational numbers get `bits` digits.
std::vector<ExactMenu> exact_menus(Mixer& mixer, const Actors& actors, const Point& state, int bits);

/// As a TableFunction, but it never clips.
struct ExactFunction {
  const StateSpace& space;
  std::span<const Rational> values;
  const Domain* domain = nullptr;
  const Piecewise* beyond = nullptr;

  Rational beyond_at(const Point& state) const { return (*beyond)[domain->position_at(state)].at<Rational>(state); }
};

/// Encloses  c + drift of h - `subtracted`  at every state of the table. Throws Rejected where h is undefined.
ExactInterval exact_residuals(Mixer& mixer, const ExactFunction& h, const Actors& actors, bool with_cost = true,
                              std::span<const Rational> subtracted = {});

/// The greatest of `side` times the table's value less the polynomial's.
Rational excess_over_beyond(const ExactFunction& h, int side);

}  // namespace foster
