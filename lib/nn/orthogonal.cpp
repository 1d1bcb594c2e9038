#include <Eigen/QR>
#include <algorithm>
#include <numbers>
#include <random>

#include "lib/nn/network.hpp"

namespace foster {
namespace {

/// A uniform draw from the matrices whose rows or columns, whichever are fewer, are orthonormal: the Q of a Gaussian
/// matrix's QR factors, with the signs that make R's diagonal positive (Mezzadri, 2007).
Eigen::MatrixXd random_orthonormal(int rows, int columns, Random& random) {
  Eigen::MatrixXd q(std::max(rows, columns), std::min(rows, columns));
  std::normal_distribution<double> normal;
  std::generate_n(q.data(), q.size(), [&] { return normal(random); });
  const Eigen::HouseholderQR<Eigen::MatrixXd> factors(q);
  q.setIdentity();
  q.applyOnTheLeft(factors.householderQ());
  for (Eigen::Index j = 0; j < q.cols(); ++j) {
    if (factors.matrixQR()(j, j) < 0) q.col(j) *= -1;
  }
  if (rows < columns) q.transposeInPlace();
  return q;
}

}  // namespace

Network Network::orthogonal(const Shape& shape, double output_gain, Random& random) {
  Network network(shape);
  for (int layer = 0; layer < network.layers(); ++layer) {
    const double gain = network.is_last(layer) ? output_gain : std::numbers::sqrt2;
    const Eigen::MatrixXd q = random_orthonormal(network.units(layer), network.inputs(layer), random);
    for (int unit = 0; unit < q.rows(); ++unit) {
      for (int input = 0; input < q.cols(); ++input) network.weight(layer, unit, input) = float(gain * q(unit, input));
    }
  }
  return network;
}

}  // namespace foster
