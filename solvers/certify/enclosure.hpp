#pragma once

#include "solvers/certify/lyapunov.hpp"
#include "solvers/exact/solution.hpp"
#include "solvers/exact/walls.hpp"

namespace foster {

/// Lets each rim state of a solved truncation act as any of the states beyond the box that it stands for, and solves
/// again, until no residual out there is lower than those inside. The gain is then a lower bound for the whole model.
void cover_far_states(Question& question, Truncation& truncation, double tolerance);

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
