#pragma once

#include "solvers/certify/question.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/exact/truncation.hpp"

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
FarCover cover_far_states(Question& question, const Conduct& conduct, Truncation& truncation,
                          const IterationOptions& precision, double most_loss);

}  // namespace foster
