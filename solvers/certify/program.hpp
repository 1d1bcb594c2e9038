#pragma once

#include <unordered_set>

#include "lib/check/lattice.hpp"

namespace foster {

/// A linear program whose constraints are conditions on a whole lattice, with unknown functions and numbers in them.
/// It is solved in floating point by Clp, so its answer is only a proposal.
class Program {
 public:
  /// A piecewise polynomial: for each piece, the unknown that multiplies each polynomial.
  using Function = std::vector<std::vector<std::pair<int, Polynomial>>>;
  struct Shape {
    int degree = 2;
    bool nonnegative = false;     // coefficient by coefficient, counting from the corner of each piece
    bool signed_top = true;       // whether its top degree may depend on signs; otherwise all pieces share it
    bool free_below_top = false;  // whether `nonnegative` holds for the top degree alone
  };

  /// A Condition, with unknown terms added to its left side.
  struct Sketch {
    Condition known;
    std::vector<std::pair<int, Function>> drifting, standing;  // each with a sign
    std::vector<std::pair<int, int>> constants;                // a sign and an unknown
    std::optional<int> minus_norm;                             // an unknown, times |x|_1^norm_power
  };

  /// The lattice must outlive this.
  explicit Program(Lattice& lattice) : lattice_(lattice) {}

  int number(double objective = 0, double least = -infinity, double most = infinity);
  /// The top degree is shared by all pieces of the same signs; the rest is each piece's own.
  Function function(const Shape& shape);
  /// An unknown multiple of a known function.
  static Function multiple(int unknown, const Piecewise& f);
  void add_objective(int unknown, double weight) { objective_[unknown] += weight; }
  /// Adds weight * f(state) to what is minimised.
  void add_objective(const Function& f, std::span<const Int> state, double weight);
  /// Adds weight * each coefficient, which keeps a nonnegative function from growing for no gain.
  void add_objective(const Function& f, double weight);
  /// Throws Rejected if the cells are too many, or not polynomial.
  void require(const Sketch& sketch);
  /// The sum of each unknown times its entry is at least `least`.
  void require(std::vector<std::pair<int, double>> entries, double least) {
    rows_.push_back({std::move(entries), least});
  }

  /// Minimises. False if there is no solution.
  bool solve();
  double approximate(int unknown) const { return solution_[unknown]; }
  /// A simple fraction if one is very near, since an inequality that is tight needs its exact numbers.
  Rational value(int unknown) const;
  Piecewise value(const Function& f) const;
  /// A value with room to spare, for a constant whose size does not matter.
  Rational generous(int unknown) const;

 private:
  using Columns = std::map<int, Polynomial>;
  struct Row {
    std::vector<std::pair<int, double>> entries;
    double least = 0;
    std::size_t hash() const;
    friend bool operator==(const Row&, const Row&) = default;
  };
  Columns drifts(const Sketch& sketch, Flow& flow, int here) const;
  void add_rows(const Region& cell, const Polynomial& known, const Columns& columns);

  Lattice& lattice_;
  std::vector<double> objective_, least_, most_, solution_;
  std::vector<Row> rows_;
  std::unordered_set<Row, Hash> seen_;
};

}  // namespace foster
