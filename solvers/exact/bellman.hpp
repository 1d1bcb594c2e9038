#pragma once

#include "solvers/exact/control.hpp"

namespace foster {

/// The least and the greatest residual. For any h, the optimal cost of the truncated model lies between them.
struct Bracket {
  double lower = infinity;
  double upper = -infinity;
  double width() const { return upper - lower; }
};

/// One Bellman sweep, in vector instructions and on all threads: r = c + Q h, under the control's policy.
Bracket bellman_residual(const Stencil& stencil, const Control& control, const Vector& h, Vector& r);

struct Improvement {
  Bracket bracket;
  bool changed = false;
};

/// The same sweep, which also makes `weights` those of the greedy policy. The minimiser must have a share.
Improvement improve_policy(const Stencil& stencil, const Control& control, const Vector& h, Vector& r,
                           RowTable& weights);

/// c + Q h for every row of every state.
void row_values(const Stencil& stencil, const Vector& h, RowTable& values);

/// Q h for every row of every state.
RowTable row_drifts(const Stencil& stencil, const Vector& h);

}  // namespace foster
