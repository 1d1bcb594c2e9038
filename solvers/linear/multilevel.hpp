#pragma once

#include <optional>
#include <vector>

#include "solvers/linear/elimination.hpp"
#include "solvers/linear/gcr.hpp"
#include "solvers/linear/hierarchy.hpp"

namespace foster {

/// An approximate inverse for Poisson's equation -Q e + gain = b, or for the transposed -Q' e = b.
///
/// A cycle sweeps forward by Gauss-Seidel, corrects on the chain of merged states, and sweeps back. The merged chain
/// has an equation of the same form, with the gain weighted by the number of states merged, and takes two steps of GCR.
/// Source: Notay's K-cycle for aggregation multigrid.
class Multilevel {
 public:
  /// The chain has one closed class. `hierarchy` must outlive this.
  Multilevel(const Chain& chain, const std::vector<Aggregation>& hierarchy, bool transposed, const Budget& budget);

  /// One cycle from zero. `e` has the gain as an extra last entry, and `image` is the left side at e.
  void propose(const Vector& b, Vector& e, Vector& image) { propose(0, b, e, image); }

 private:
  struct Level {
    Chain before, after;  // each row's jumps to lower and to higher indices
    Vector out, inverse_out, mass;
    Vector b, e, image;  // for the finer level's use
    Gcr gcr;
  };
  void propose(std::size_t depth, const Vector& b, Vector& e, Vector& image);
  void correct(std::size_t depth);

  const std::vector<Aggregation>& hierarchy_;
  bool transposed_;
  std::vector<Level> levels_;
  std::optional<Elimination> coarsest_;
};

}  // namespace foster
