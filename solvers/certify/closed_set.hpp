#pragma once

#include <set>

#include "lib/check/envelope.hpp"
#include "lib/check/growth.hpp"
#include "lib/check/lattice.hpp"
#include "lib/model/state_space.hpp"

namespace foster {

/// Cuts at every value of a short bounded variable, at 0 for one of either sign, and at each of the first `depth`
/// values of the others, which makes min(|x_i|, depth) part of the piece.
/// `ranges` are those that the variables are likely to keep to.
Grid make_grid(const Model& model, const Box& ranges, int depth);

/// A closed set of states, and what its moves are like.
struct ClosedSet {
  Domain domain;
  int cost_degree = 0;               // of a polynomial above the cost
  Rational cost_unit;                // the size of its coefficients, or 0 if there is no cost
  std::optional<Rational> jump = 1;  // bounds a step's changes, over 1 + its draws, unless they scale with the state
  bool has_tails = false;            // whether some draw is rounded or open
  bool has_varying_rates = false;
  Regularity regularity;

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
  void note_cost(const Polynomial& cost);
  void note_jump(const Region& cell, const Jump& jump);

  Mixer& mixer_;
  Envelopes envelopes_;
  Grid grid_;
  Conduct conduct_;
  ClosedSet seen_;
  Rational largest_constant_cost_;
  std::map<Grid::Piece, std::set<Grid::Piece>> successors_;
  std::vector<std::set<Int>> ends_;
};

/// The closure of the start on a grid.
ClosedSet find_closed_set(Mixer& mixer, const Grid& grid, const Conduct& conduct);

/// The states of a domain in a box, numbered along its longest side.
StateSpace states_in(const Model& model, const Domain& domain, const Box& box, const Budget& budget);

/// The least box that reaches every piece, and holds all of each bounded one.
Box span_of_cuts(const Model& model, const Grid& grid);

}  // namespace foster
