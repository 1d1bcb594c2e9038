#pragma once

#include <vector>

#include "lib/base/budget.hpp"
#include "lib/cells/moves.hpp"

namespace foster {

/// The Bellman operator on one cell of the state space:
///
///   r(s) = value(common) + sum over groups of probability * least value(row) among the group's rows,
///   value(row) = cost + sum over terms of weight * (h(jump(s)) - h(s)).
///
/// A row is one distinct move, however many actions and observations share it. A group is one distinct set of rows
/// that observations leave to choose from.
struct Pattern {
  struct Coefficient {
    double constant = 0;
    int varying = -1;  // if not negative, the coefficient is this entry of Pattern::varying instead
  };
  struct Term {
    int jump = 0;
    Coefficient weight;
  };
  struct Row {
    Coefficient cost;
    std::vector<Term> terms;
  };
  struct Group {
    double probability = 0;
    std::vector<int> rows;  // in the order of their first actions
  };
  static constexpr int not_allowed = -1;

  std::vector<const Jump*> jumps;
  std::vector<Formula> varying;
  Row common;
  std::vector<Row> rows;
  std::vector<Group> groups;
  std::vector<int> row_of;  // for each joint observation and then each action: a row, or not_allowed

  double value_at(const Coefficient& coefficient, std::span<const Int> state) const {
    return coefficient.varying < 0 ? coefficient.constant : varying[coefficient.varying].at(state);
  }
};

/// The patterns of a model, each worked out once for its cell and shared by all truncations. Not thread-safe.
class Patterns {
 public:
  /// The model must outlive this.
  Patterns(const Model& model, Budget budget);

  /// The pattern at a reachable state, where a fault of the model is an InputError. Shortens `length` to the number
  /// of states that share the pattern, from this one on along `axis` in a direction of +1 or -1.
  const Pattern& find(std::span<const Int> state, int axis, int direction, Int& length);

  const Model& model() const { return moves_.model(); }
  const Budget& budget() const { return moves_.budget(); }
  std::vector<const FiniteLaw*> rounded_laws() const { return moves_.rounded_laws(); }
  const Landmarks& landmarks() const { return moves_.landmarks(); }
  const std::vector<Point>& observations() const { return observations_; }
  const std::vector<double>& observation_probabilities() const { return probabilities_; }
  double bytes() const { return bytes_ + moves_.bytes(); }

 private:
  Pattern work_out(Probe& probe, std::span<const Int> state);

  Moves moves_;
  std::vector<Point> observations_;
  std::vector<double> probabilities_;
  CellTree<Pattern> tree_;
  double bytes_ = 0;
};

}  // namespace foster
