#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "lib/cells/probe.hpp"
#include "lib/check/rejected.hpp"

namespace foster {

/// One polynomial with no negative coefficient for each constraint of an Orthant, or none at all.
using Multipliers = std::vector<Polynomial>;

/// A region in the coordinates y >= 0 that count from a corner of its box. There, a polynomial with no negative
/// coefficient is at least its constant, and stays so when multiples of the region's constraints are added.
class Orthant {
 public:
  explicit Orthant(const Region& region);

  /// p as a polynomial in y. Throws Rejected if it has a variable that is unbounded both ways.
  Polynomial shifted(const Polynomial& p) const;
  /// Affine functions of y that are nonnegative on the region: its bands, then the far sides of its box.
  const std::vector<Polynomial>& constraints() const { return constraints_; }
  /// A lower bound on the region for a polynomial in y, if these multipliers show one.
  std::optional<Rational> least(Polynomial shifted, const Multipliers& multipliers = {}) const;

 private:
  std::vector<Range> box_;
  std::vector<Polynomial> constraints_;
};

/// A tree of splits, in preorder: after a split comes the side where its test holds, then the side where it fails.
struct ProofNode {
  std::optional<Test> split;
  bool empty = false;                    // a leaf with no point: its multipliers, if any, show that 0 > 0 there
  std::vector<Multipliers> multipliers;  // otherwise one set for each inequality, or none at all
};
using Proof = std::vector<ProofNode>;

/// Gives the polynomials that must be nonnegative on a probe's cell.
using Inequalities = std::function<std::vector<Polynomial>(Probe&)>;

/// Checks that the inequalities hold at every lattice point of a region. The leaves must cover it, and be fine enough
/// that working out the inequalities needs no further split. Throws Rejected.
void check_everywhere(const Region& region, const Inequalities& inequalities, const Proof& proof);

/// Calls `visit` on cells that cover a region, taking both sides of every test that it asks.
/// Throws Rejected past `limit` cells.
void for_each_cell(const Region& region, std::size_t limit, const std::function<void(Probe&)>& visit);

/// Whether the probe's cell lies outside a box of states.
bool is_outside(Probe& probe, const Box& box);

}  // namespace foster
