#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lib/cells/moves.hpp"

namespace foster {

/// Parts the lattice into boxes, called pieces, by cutting each state variable's range.
struct Grid {
  /// A piece's number: its interval along each variable, as the digits of one integer.
  using Piece = std::uint64_t;

  /// For each state variable, in increasing order, the values that start a new interval.
  std::vector<std::vector<Int>> cuts;

  /// Throws Rejected unless the cuts are in order and within the ranges, and the pieces can be numbered.
  void validate(const Model& model) const;
  bool has_cuts() const;
  double piece_count() const;
  Box box(const Model& model, Piece piece) const;
  Piece piece_at(std::span<const Int> state) const;
  /// The piece of the probe's cell, or the piece that a jump takes all of that cell to.
  Piece piece_of(Probe& probe, const Jump* jump = nullptr) const;
};

/// A union of pieces.
struct Domain {
  Grid grid;
  std::map<Grid::Piece, int> pieces;  // each with its position: 0, 1, ... in increasing order

  /// The whole lattice, as one piece.
  static Domain everything(const Model& model) {
    return {{std::vector<std::vector<Int>>(model.state_size())}, {{0, 0}}};
  }
  /// Whether some piece of the grid is not in it.
  bool has_gaps() const { return double(pieces.size()) < grid.piece_count(); }
  /// Throws Rejected if the piece is not in the domain.
  int position(Grid::Piece piece) const;
  int position_at(std::span<const Int> state) const { return position(grid.piece_at(state)); }
};

/// A function on a domain: a polynomial in the state for each of its pieces.
using Piecewise = std::vector<Polynomial>;

/// |x|_1 on the probe's cell.
Polynomial norm_of_x(const Model& model, Probe& probe);

}  // namespace foster
