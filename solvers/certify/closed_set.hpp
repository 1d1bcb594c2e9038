#pragma once

#include <set>

#include "lib/check/lattice.hpp"
#include "lib/model/state_space.hpp"

namespace foster {

/// Cuts at every value of a short bounded variable, at 0 for one of either sign, and at each of the first `depth`
/// values of the others, which makes min(|x_i|, depth) part of the piece.
Grid make_grid(const Model& model, int depth);

/// A closed set of states, and what its moves are like.
struct ClosedSet {
  Domain domain;
  int cost_degree = 0;  // the greatest possible if it is no polynomial
  Rational jump = 1;    // bounds a step's changes, over 1 + its draws, if anything does
  bool has_rounded_draws = false;
  bool needs_tails = false;  // whether only the far tail of a draw leads to some piece

  /// Of a function whose drift pays for the cost. Throws Rejected if that is too high.
  int lyapunov_degree() const;
};

/// Finds closed sets on the graph of a grid's pieces, where one piece leads to another if any of its cells can jump
/// there.
class PieceGraph {
 public:
  /// The mixer must outlive this.
  PieceGraph(Mixer& mixer, Grid grid, Conduct conduct);

  /// The least closed set with this piece in it. Throws Rejected if it is too large, and Fault if the model misbehaves
  /// in it.
  ClosedSet closure(Grid::Piece from);
  ClosedSet closure_of_start() { return closure(grid_.piece_at(mixer_.model().start())); }
  /// The grid, also cut wherever a cell seen so far ends.
  Grid refined() const;

 private:
  const std::set<Grid::Piece>& successors(Grid::Piece piece);
  void follow(Mixer& mixer, Probe& probe, std::set<Grid::Piece>& reached);

  Mixer& mixer_;
  std::optional<Mixer> draws_mixer_;
  Grid grid_;
  Conduct conduct_;
  ClosedSet seen_;
  std::map<Grid::Piece, std::set<Grid::Piece>> successors_;
  std::set<Grid::Piece> entered_;  // from another piece, with no help from a tail
  std::vector<std::set<Int>> ends_;
};

/// The closure of the start on a grid.
ClosedSet find_closed_set(Mixer& mixer, const Grid& grid, const Conduct& conduct);

/// The states of a domain in a box, numbered along its longest side.
StateSpace states_in(const Model& model, const Domain& domain, const Box& box, const Budget& budget);

/// The least box that reaches every piece, and holds all of each bounded one.
Box span_of_cuts(const Model& model, const Grid& grid);

}  // namespace foster
