#pragma once

#include <vector>

#include "solvers/linear/chain.hpp"

namespace foster {

/// A place in an array that holds every line of a level at full length, whether or not each state of it exists.
using Slot = std::int32_t;

/// The lines of one level, and how those of the finer level merge into them.
struct Layout {
  static constexpr int alignment = 8;

  int lines = 0;
  int side = 0;   // the length of a line
  int pitch = 0;  // the side, rounded up to the alignment

  bool is_halved = false;                 // whether neighbours along a finer line merge
  std::vector<int> parent;                // of each finer line
  std::vector<std::vector<int>> members;  // the finer lines of each line
  int visits = 1;                         // that a cycle pays to this level, for each to the finer

  /// A spare line at each end lets a kernel read past its own.
  Slot slot(int line) const { return (line + 1) * pitch; }
  Slot slots() const { return (lines + 2) * pitch; }
  int line_of(Slot slot) const { return slot / pitch - 1; }
};

/// A state space, and ever coarser versions of it.
struct Hierarchy {
  /// Merges pairs of neighbours along each variable, level by level, until few states are left. `pace` is the rate at
  /// which each variable changes. Slow variables wait for the fast ones, since sweeps smooth the error only along
  /// those. Throws OutOfBudget if the slots are too many to number.
  Hierarchy(const StateSpace& space, Vector pace);

  std::vector<Layout> levels;
  std::vector<Slot> slot_of;           // each state
  std::vector<StateIndex> line_start;  // the first state of each of the finest lines, and then the number of states
};

}  // namespace foster
