#pragma once

#include <functional>

#include "lib/check/table.hpp"
#include "lib/check/tails.hpp"

namespace foster {

/// The least residual among the states beyond the box that clip to one state of the table.
struct FarResidual {
  double bound = infinity;  // a proved lower bound
  /// The jumps that give it, from the corner of their cell. Only a solver needs these, to mend a bound that is too low.
  std::vector<std::pair<StateIndex, double>> jumps;
};

/// Bounds the residual of h(s) = table(clip(s)) at every state beyond the box, however far, under a conduct.
/// Calls `visit` for each state of the table that stands for some. Throws Rejected.
///
/// Beyond a wall h is flat only in the outward direction, and costs, rates and guards may change anywhere. So each rim
/// state's share of the lattice is cut into cells on which the moves and the clipped landings are fixed. What is left
/// is a polynomial in the unclipped coordinates, bounded over the cell's box.
void for_each_far_residual(Mixer& mixer, const StateSpace& space, std::span<const double> table, const Conduct& conduct,
                           const Tails::Error& error, const std::function<void(StateIndex, const FarResidual&)>& visit);

}  // namespace foster
