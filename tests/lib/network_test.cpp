#include "lib/nn/network.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/nn/adam.hpp"

namespace foster {
namespace {

const std::vector<Network::Shape> shapes = {
    {4, 2}, {1, 1, {1}}, {3, 5, {}}, {21, 19, {17, 70}}, {5, 3, {33, 7, 16}},
};

float noise(Random& random) { return float(2 * random.uniform() - 1); }

Network random_network(const Network::Shape& shape, Random& random) {
  Network network = Network::orthogonal(shape, 1, random);
  for (int layer = 0; layer < network.layers(); ++layer) {
    for (int unit = 0; unit < network.units(layer); ++unit) network.bias(layer, unit) = noise(random);
  }
  return network;
}

Matrix random_matrix(int rows, int columns, Random& random) {
  Matrix matrix(rows, columns);
  for (int row = 0; row < rows; ++row) std::ranges::generate(matrix[row], [&] { return noise(random); });
  return matrix;
}

Eigen::MatrixXd weights(const Network& network, int layer) {
  return Eigen::MatrixXd::NullaryExpr(network.units(layer), network.inputs(layer),
                                      [&](int unit, int input) { return network.weight(layer, unit, input); });
}

Eigen::VectorXd as_vector(std::span<const float> row) {
  return Eigen::Map<const Eigen::VectorXf>(row.data(), std::ssize(row)).cast<double>();
}

Eigen::VectorXd reference_forward(const Network& network, std::span<const float> input) {
  Eigen::VectorXd h = as_vector(input);
  for (int layer = 0; layer < network.layers(); ++layer) {
    h = weights(network, layer) * h;
    for (int unit = 0; unit < h.size(); ++unit) h[unit] += network.bias(layer, unit);
    if (layer + 1 < network.layers()) h = h.array().tanh();
  }
  return h;
}

/// Gives the line y = w x + b the gradient (slope x, slope).
void set_gradient(Network& line, float x, float slope) {
  Matrix in(1, 1);
  Matrix slopes(1, 1);
  in[0][0] = x;
  slopes[0][0] = slope;
  line.forward(in);
  line.backward(in, slopes);
}

/// Runs a test once for each instruction set that this processor has. Those without kernels use the scalar ones.
class Kernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(Targets, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Kernels, ForwardPassMatchesEigen) {
  Random random(1);
  for (const Network::Shape& shape : shapes) {
    Network network = random_network(shape, random);
    for (const int rows : {1, 64, 5, 11}) {
      const Matrix in = random_matrix(rows, shape.inputs, random);
      const Matrix& out = network.forward(in);
      ASSERT_EQ(out.rows(), rows);
      for (int row = 0; row < rows; ++row) {
        EXPECT_LT((as_vector(out[row]) - reference_forward(network, in[row])).norm(), 1e-5);
      }
    }
  }
}

TEST_P(Kernels, TanhIsAccurateAndSaturatesAtOne) {
  Network network({1, 1, {1}});
  network.weight(0, 0, 0) = network.weight(1, 0, 0) = 1;
  Matrix in(1, 1);
  const auto tanh = [&](float x) {
    in[0][0] = x;
    return network.forward(in)[0][0];
  };
  for (int i = -1200; i <= 1200; ++i) EXPECT_NEAR(tanh(float(i) / 100), std::tanh(i / 100.0), 1e-6);
  EXPECT_EQ(tanh(1e30F), 1);
  EXPECT_EQ(tanh(-1e30F), -1);
}

TEST_P(Kernels, GradientMatchesFiniteDifferences) {
  Random random(2);
  for (const Network::Shape& shape : shapes) {
    Network network = random_network(shape, random);
    const Matrix in = random_matrix(9, shape.inputs, random);
    const Matrix slopes = random_matrix(9, shape.outputs, random);
    network.forward(in);
    network.backward(in, slopes);
    const auto loss_at = [&](float& parameter, float value) {
      const float saved = std::exchange(parameter, value);
      double loss = 0;
      for (int r = 0; r < in.rows(); ++r) loss += as_vector(slopes[r]).dot(reference_forward(network, in[r]));
      parameter = saved;
      return loss;
    };
    const auto check = [&](float& parameter) {
      const float up = parameter + 1e-3F;
      const float down = parameter - 1e-3F;
      const double expected = (loss_at(parameter, up) - loss_at(parameter, down)) / (up - down);
      EXPECT_NEAR(network.gradient()[&parameter - network.parameters().data()], expected, 1e-4);
    };
    for (int layer = 0; layer < network.layers(); ++layer) {
      for (int unit = 0; unit < network.units(layer); ++unit) {
        check(network.bias(layer, unit));
        check(network.weight(layer, unit, int(random() % network.inputs(layer))));
      }
    }
    for (std::size_t i = 0; i < network.parameters().size(); ++i) {
      const bool is_padding = network.parameters()[i] == 0;
      ASSERT_TRUE(!is_padding || network.gradient()[i] == 0);
    }
  }
}

TEST_P(Kernels, AdamMatchesAHandCalculation) {
  Network line({1, 1, {}});
  Adam adam(line, {.learning_rate = 0.1, .beta1 = 0.5, .beta2 = 0.75, .epsilon = 1});
  set_gradient(line, 0, 3);
  adam.step(line);  // m = 1.5 / 0.5 and v = 2.25 / 0.25
  EXPECT_NEAR(line.bias(0, 0), -0.1 * 3 / (3 + 1), 1e-7);
  set_gradient(line, 0, -2);
  adam.step(line, 0.5);  // m = (0.75 - 0.5) / 0.75 and v = (1.6875 + 0.25) / 0.4375
  EXPECT_NEAR(line.bias(0, 0), -0.075 - 0.1 / 3 / (std::sqrt(31.0 / 7) + 1), 1e-7);
  EXPECT_EQ(line.weight(0, 0, 0), 0);
}

TEST_P(Kernels, ClippingUsesTheJointNorm) {
  Network first({1, 1, {}});
  Network second = first;
  set_gradient(first, 0.75, 4);  // (3, 4)
  set_gradient(second, 0, 12);
  EXPECT_DOUBLE_EQ(clipping_scale({&first, &second}, 0.5), 0.5 / 13);
  EXPECT_EQ(clipping_scale({&first}, 6), 1);
  set_gradient(second, 0, std::numeric_limits<float>::infinity());
  EXPECT_EQ(clipping_scale({&first, &second}, 0.5), 0);
}

TEST(Network, InitialWeightsAreOrthogonal) {
  Random random(3);
  for (const Network::Shape& shape : shapes) {
    const Network network = Network::orthogonal(shape, 0.5, random);
    for (int layer = 0; layer < network.layers(); ++layer) {
      Eigen::MatrixXd w = weights(network, layer);
      if (w.rows() < w.cols()) w.transposeInPlace();
      const double squared_gain = layer + 1 < network.layers() ? 2 : 0.25;
      EXPECT_TRUE((w.transpose().lazyProduct(w) / squared_gain).isIdentity(1e-6));
    }
  }
}

TEST(Network, RejectsAnEmptyLayer) { EXPECT_THROW(Network({2, 2, {4, 0}}), InputError); }

}  // namespace
}  // namespace foster
