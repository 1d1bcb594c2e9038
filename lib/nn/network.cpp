#include "lib/nn/network.hpp"

#include <cassert>

#include "lib/base/error.hpp"
#include "lib/nn/kernels.hpp"

namespace foster {
namespace {

using kernels::Finish;

kernels::Strided as_is(const Matrix& matrix) { return {matrix.data(), matrix.stride(), 1}; }
kernels::Strided transposed(const Matrix& matrix) { return {matrix.data(), 1, matrix.stride()}; }

/// out = the sum over rows r of the outer product of a[r] and b[r].
void sum_outer_products(const Matrix& a, const Matrix& b, float* out) {
  kernels::multiply({transposed(a), b.data(), out, a.columns(), b.rows(), b.stride()});
}

void sum_rows(const Matrix& matrix, float* out) {
  const float one = 1;
  kernels::multiply({{&one, 0, 0}, matrix.data(), out, 1, matrix.rows(), matrix.stride()});
}

}  // namespace

Network::Network(const Shape& shape) {
  std::vector<int> widths = shape.hidden;
  widths.insert(widths.begin(), shape.inputs);
  widths.push_back(shape.outputs);
  for (const int width : widths) {
    if (width < 1) throw InputError("a network's layers need a width of at least 1, not {}", width);
  }
  std::size_t size = 0;
  for (std::size_t i = 1; i < widths.size(); ++i) {
    const int from = widths[i - 1];
    const int to = widths[i];
    const bool last = i + 1 == widths.size();
    const std::size_t biases = size + (last ? std::size_t(to) * padded(from) : std::size_t(from) * padded(to));
    layers_.push_back({from, to, size, biases, Matrix(0, to), Matrix(0, to), Matrix(0, from)});
    size = biases + padded(to);
  }
  parameters_.resize(size);
  gradient_.resize(size);
}

std::size_t Network::weight_index(int layer, int unit, int input) const {
  const Layer& at = layers_[layer];
  if (is_last(layer)) return at.weights + std::size_t(unit) * padded(at.inputs) + input;
  return at.weights + std::size_t(input) * padded(at.units) + unit;
}

const float* Network::weights_by_unit(int layer) {
  Layer& at = layers_[layer];
  if (is_last(layer)) return &parameters_[at.weights];
  at.unit_weights.resize(at.units);
  kernels::transpose(&parameters_[at.weights], at.unit_weights);
  return at.unit_weights.data();
}

const Matrix& Network::forward(const Matrix& in) {
  assert(in.columns() == inputs());
  const Matrix* below = &in;
  for (int l = 0; l < layers(); ++l) {
    Layer& layer = layers_[l];
    Matrix& out = layer.activations;
    const float* weights = &parameters_[layer.weights];
    const float* biases = &parameters_[layer.biases];
    out.resize(in.rows());
    if (is_last(l)) {
      kernels::project(*below, weights, biases, out);
    } else {
      kernels::multiply(
          {as_is(*below), weights, out.data(), in.rows(), layer.inputs, out.stride(), Finish::bias_tanh, biases});
    }
    below = &out;
  }
  return *below;
}

void Network::backward(const Matrix& in, const Matrix& output_slopes) {
  assert(output_slopes.columns() == outputs() && output_slopes.rows() == in.rows());
  assert(layers_.back().activations.rows() == in.rows());
  for (int l = layers() - 1; l >= 0; --l) {
    const Layer& layer = layers_[l];
    const Matrix& slopes = is_last(l) ? output_slopes : layer.slopes;
    const Matrix& below = l == 0 ? in : layers_[l - 1].activations;
    sum_rows(slopes, &gradient_[layer.biases]);
    if (is_last(l)) {
      sum_outer_products(slopes, below, &gradient_[layer.weights]);
    } else {
      sum_outer_products(below, slopes, &gradient_[layer.weights]);
    }
    if (l == 0) break;
    Matrix& out = layers_[l - 1].slopes;
    out.resize(in.rows());
    kernels::multiply({as_is(slopes), weights_by_unit(l), out.data(), in.rows(), layer.units, out.stride(),
                       Finish::tanh_slope, below.data()});
  }
}

}  // namespace foster
