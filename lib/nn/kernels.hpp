#pragma once

#include <cstddef>
#include <span>

#include "lib/nn/matrix.hpp"

/// The inner loops of a network, compiled for several instruction sets of which the best is chosen at run time.
/// Unless stated otherwise, arrays start on a cache line and fill whole lines.
namespace foster::kernels {

/// Any matrix, aligned or not, read entry by entry. Swapping the strides transposes it.
struct Strided {
  const float* data;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;
};

/// What is done to an entry p of a product before it leaves the registers.
enum class Finish {
  none,        // p
  bias_tanh,   // tanh(p + extra[column]), to within 1e-6
  tanh_slope,  // p (1 - extra[row, column]^2)
};

/// out = finish(left right), where left is rows x depth, and right and out have rows of `width` floats.
struct MatrixProduct {
  Strided left;
  const float* right;
  float* out;
  int rows;
  int depth;
  int width;
  Finish finish = Finish::none;
  const float* extra = nullptr;
};
void multiply(const MatrixProduct& product);

/// out[r][j] = bias[j] + (row r of `in`) . (row j of `weights`). Suits a few outputs, which would not fill a vector.
void project(const Matrix& in, const float* weights, const float* bias, Matrix& out);

/// out = the transpose of `in`, which has out.columns() rows of padded(out.rows()) floats.
void transpose(const float* in, Matrix& out);

double squared_norm(std::span<const float> values);

/// With g = gradient_scale gradient:  m <- beta1 m + (1 - beta1) g,  v <- beta2 v + (1 - beta2) g^2,
/// parameter <- parameter - rate m / (sqrt(v) + epsilon).
struct AdamStep {
  float gradient_scale;
  float beta1;
  float beta2;
  float rate;
  float epsilon;
};
void adam(const AdamStep& step, std::span<const float> gradient, float* m, float* v, float* parameters);

}  // namespace foster::kernels
