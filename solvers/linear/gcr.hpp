#pragma once

#include <functional>
#include <span>
#include <vector>

#include "solvers/linear/chain.hpp"

namespace foster {

double dot(std::span<const double> a, std::span<const double> b);
/// y += factor * x
void add_multiple(std::span<double> y, double factor, std::span<const double> x);

/// Generalised conjugate residuals for A x = b: each step adds the multiple of a proposed direction that shortens
/// the residual most, given all the directions so far. The proposals need not come from a linear map.
class Gcr {
 public:
  /// Writes a direction z for a residual, and its image w = A z.
  using Propose = std::function<void(const Vector& residual, Vector& z, Vector& w)>;

  /// Updates x and `residual`, which is b - A x, until its length is at most `enough` or the steps are used up.
  /// Returns that length.
  double run(const Propose& propose, Vector& x, Vector& residual, double enough, int steps);

 private:
  std::vector<Vector> directions_, images_;
  Vector image_squares_;
};

}  // namespace foster
