#pragma once

#include "solvers/certify/lyapunov.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/exact/solution.hpp"

namespace foster {

/// What covering the far states took off the lower bound, and the walls beyond which it did.
struct FarCover {
  double loss = 0;              // infinite if it was given up
  std::vector<bool> is_guilty;  // for each of all_walls()

  void blame(std::vector<Wall>& walls) const;
};

/// Lets each rim state of a solved truncation act as any of the states beyond the box that it stands for, and solves
/// again, until no residual out there is lower than those inside. The gain is then a lower bound for the whole model.
/// It may give up once the gain is seen to fall by more than `most_loss`, since a wall must then move.
FarCover cover_far_states(Question& question, Truncation& truncation, double tolerance, double most_loss);

/// A proposal for both bounds, from one box. The checker has not seen it yet.
struct Enclosure {
  Certificate certificate;
  PolicyPtr policy;  // whose cost the upper bound is for
  Solution::Figure cost;
  std::vector<Solution::Figure> at;  // empty unless relative values are proposed too
  std::vector<Wall> walls;           // with the gap between the bounds shared out as their errors
};

/// Solves the problem in which leaving the box for y costs G(y) and restarts at the start, for a G of the family that
/// suits this box. Empty if there is none. A whole model needs no family, and a closed set only if it rounds its draws.
std::optional<Enclosure> enclose(Question& question, LyapunovFamily* family, const ClosedSet& closed, Truncation& lower,
                                 const std::vector<Wall>& walls, const SolveOptions& options, double tolerance);

}  // namespace foster
