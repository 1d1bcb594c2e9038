#pragma once

// Choosing a truncation, and moving its walls.

#include <string>
#include <vector>

#include "lib/model/model.hpp"

namespace foster {

/// Whether a variable has so many values that a box may cut it short.
bool is_long(const Variable& variable);
int long_count(const Model& model);

/// A side of the box.
struct Wall {
  int variable = 0;
  bool upper = true;
  double error = 0;      // its likely effect on the cost
  double decay = 0;      // of the logarithm of the stationary law, for each step toward it; 0 if the law does not fall
  bool is_wary = false;  // the error has nothing to do with the decay, so it moves at most twice as far
  bool crowded = false;  // the law does not fall toward it, and jumps cross it
};

/// Every side of a box, with an infinite error.
std::vector<Wall> all_walls(const Model& model);

/// The box of the variables' own ranges.
Box all_values(const Model& model);

/// A small box round the start. Throws OutOfBudget if the model has too many dimensions for any.
Box first_box(const Model& model);

/// The box with each unbounded variable, or each variable of a finite model, at most `sides` in size.
/// One side serves for all. Throws InputError if the count is wrong or the start is left out.
Box box_with_sides(const Model& model, const std::vector<Int>& sides);

/// Moves every wall out a little, and each by enough for the errors to sum to `target`, as far as that is safe.
Box grown_box(const Model& model, const Box& box, const std::vector<Wall>& walls, double target);

/// Moves the walls that are near or short of `needed` toward and well past it. Says whether any was.
bool grow_past(const Model& model, const Box& needed, Box& box);

/// "100 x 40", over the variables of x.
std::string describe_box(const Model& model, const Box& box);

}  // namespace foster
