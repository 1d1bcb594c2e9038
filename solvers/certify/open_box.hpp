#pragma once

#include "solvers/certify/family.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/exact/truncation.hpp"

namespace foster {

/// A truncation with open walls: leaving for y costs the value of a function at y, and restarts at the start.
class OpenBox {
 public:
  /// The truncation's law must be known.
  explicit OpenBox(const Truncation& clipped);

  Stencil& stencil() { return stencil_; }
  std::span<const Point> exits() const { return exits_; }
  /// The rate at which the clipped chain meets the walls, over its fastest rate.
  double leaving_share() const;

  /// A member of the family that suits the exits, times `side`.
  std::optional<Continuation> fit(Family& family, int side, int cost_weight, const Rational& level) const;

  /// Moves g toward `side` by a constant, until the table that `solve` gives for it lies on its other side. `solve`
  /// says by how much it does not, and starts from a table that misses by `excess`. False if it never does.
  bool lift(Continuation& g, int side, Rational excess, const std::function<Rational()>& solve);

  /// Makes each exit cost g, and `more`. Gives the rate at which the clipped chain would pay.
  double price_exits(const Continuation& g, double more);

  /// Shares out a gap among the walls, by what the exits through each cost.
  std::vector<Wall> blame(std::vector<Wall> walls, double gap) const;

 private:
  std::vector<Family::Sample> samples() const;

  Stencil stencil_;
  std::vector<Point> exits_;
  Vector flux_;
};

}  // namespace foster
