#include "lib/nn/kernels.hpp"

#include "lib/base/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/nn/kernels.cpp"
#include <hwy/foreach_target.h>  // includes this file again for each target
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace foster::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> tag;
using Vector = hn::Vec<hn::ScalableTag<float>>;
constexpr int lanes = hn::MaxLanes(tag);

// The sums of a tile and one row of its right factor fill the registers: 32 with AVX-512, otherwise 16.
constexpr int tile_rows = 6;
constexpr int tile_vectors = lanes == 16 ? 4 : 2;

/// Horner's rule, from the highest coefficient.
template <class... Floats>
HWY_INLINE Vector polynomial(Vector x, float highest, Floats... others) {
  Vector sum = hn::Set(tag, highest);
  ((sum = hn::MulAdd(sum, x, hn::Set(tag, others))), ...);
  return sum;
}

HWY_INLINE Vector clamp(Vector x, float limit) { return hn::Clamp(x, hn::Set(tag, -limit), hn::Set(tag, limit)); }

/// Lambert's continued fraction x / (1 + x^2 / (3 + ... + x^2 / 21)), multiplied out. It passes 1 just before x = 8.
HWY_INLINE Vector tanh(Vector unclamped) {
  const Vector x = clamp(unclamped, 8);
  const Vector square = x * x;
  const Vector above = polynomial(square, 1.F, 2145.F, 675675.F, 64324260.F, 1964187225.F, 13749310575.F);
  const Vector below = polynomial(square, 66.F, 45045.F, 7567560.F, 413513100.F, 6547290750.F, 13749310575.F);
  return clamp(x * above / below, 1);
}

template <Finish finish>
HWY_INLINE Vector finished(Vector sum, const float* extra, int column, std::ptrdiff_t entry) {
  if constexpr (finish == Finish::bias_tanh) return tanh(sum + hn::Load(tag, extra + column));
  if constexpr (finish == Finish::tanh_slope) {
    const Vector activation = hn::Load(tag, extra + entry);
    return sum * hn::NegMulAdd(activation, activation, hn::Set(tag, 1));
  }
  return sum;
}

/// The block of the product at (row, column). The loops unroll fully, which keeps its sums in registers.
template <Finish finish, int rows, int vectors>
HWY_INLINE void multiply_tile(const MatrixProduct& p, int row, int column) {
  Vector sums[rows * vectors];
#pragma GCC unroll 24
  for (Vector& sum : sums) sum = hn::Zero(tag);
  const float* left = p.left.data + row * p.left.row_stride;
  const float* right = p.right + column;
  for (int k = 0; k < p.depth; ++k, left += p.left.column_stride, right += p.width) {
#pragma GCC unroll 24
    for (int i = 0; i < rows * vectors; ++i) {
      const Vector factor = hn::Set(tag, left[i / vectors * p.left.row_stride]);
      sums[i] = hn::MulAdd(factor, hn::Load(tag, right + i % vectors * lanes), sums[i]);
    }
  }
#pragma GCC unroll 24
  for (int i = 0; i < rows * vectors; ++i) {
    const int at = column + i % vectors * lanes;
    const std::ptrdiff_t entry = std::ptrdiff_t(row + i / vectors) * p.width + at;
    hn::Store(finished<finish>(sums[i], p.extra, at, entry), tag, p.out + entry);
  }
}

/// The rows from `row` on, in tiles as tall as will fit. `p` is a copy, which the stores cannot alias.
template <Finish finish, int rows = tile_rows>
void multiply_from(const MatrixProduct p, int row = 0) {
  for (; row + rows <= p.rows; row += rows) {
    int column = 0;
    for (; column + tile_vectors * lanes <= p.width; column += tile_vectors * lanes) {
      multiply_tile<finish, rows, tile_vectors>(p, row, column);
    }
    for (; column < p.width; column += lanes) multiply_tile<finish, rows, 1>(p, row, column);
  }
  if constexpr (rows > 1) multiply_from<finish, (rows + 2) / 3>(p, row);
}

void multiply(const MatrixProduct& product) {
  switch (product.finish) {
    case Finish::none:
      return multiply_from<Finish::none>(product);
    case Finish::bias_tanh:
      return multiply_from<Finish::bias_tanh>(product);
    case Finish::tanh_slope:
      return multiply_from<Finish::tanh_slope>(product);
  }
}

HWY_INLINE float dot(const float* a, const float* b, std::size_t size) {
  Vector sum = hn::Zero(tag);
  for (std::size_t i = 0; i < size; i += lanes) sum = hn::MulAdd(hn::Load(tag, a + i), hn::Load(tag, b + i), sum);
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

void project(const Matrix& in, const float* weights, const float* bias, Matrix& out) {
  const std::size_t depth = in.stride();
  for (int j = 0; j < out.columns(); ++j) {
    for (int r = 0; r < in.rows(); ++r) out[r][j] = bias[j] + dot(in[r].data(), weights + j * depth, depth);
  }
}

void transpose(const float* in, Matrix& out) {
  const std::size_t stride = padded(out.rows());
  for (int r = 0; r < out.rows(); ++r) {
    const std::span<float> row = out[r];
#pragma GCC unroll 8
    for (std::size_t c = 0; c < row.size(); ++c) row[c] = in[c * stride + r];
  }
}

double squared_norm(std::span<const float> values) { return dot(values.data(), values.data(), values.size()); }

/// A moment with no gradient decays into the subnormal numbers, on which many processors are very slow.
HWY_INLINE Vector flushed(Vector x) { return hn::IfThenZeroElse(hn::Abs(x) < hn::Set(tag, 1e-30F), x); }

void adam(const AdamStep& step, std::span<const float> gradient, float* m, float* v, float* parameters) {
  const Vector scale = hn::Set(tag, step.gradient_scale);
  const Vector gain1 = hn::Set(tag, 1 - step.beta1);
  const Vector gain2 = hn::Set(tag, 1 - step.beta2);
  const Vector rate = hn::Set(tag, step.rate);
  const Vector epsilon = hn::Set(tag, step.epsilon);
  for (std::size_t i = 0; i < gradient.size(); i += lanes) {
    const Vector g = scale * hn::Load(tag, &gradient[i]);
    Vector mean = hn::Load(tag, m + i);
    Vector square = hn::Load(tag, v + i);
    mean = flushed(hn::MulAdd(gain1, g - mean, mean));
    square = flushed(hn::MulAdd(gain2, hn::MulSub(g, g, square), square));
    hn::Store(mean, tag, m + i);
    hn::Store(square, tag, v + i);
    const Vector direction = mean / (hn::Sqrt(square) + epsilon);
    hn::Store(hn::NegMulAdd(rate, direction, hn::Load(tag, parameters + i)), tag, parameters + i);
  }
}

}  // namespace
}  // namespace foster::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foster::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(project);
HWY_EXPORT(transpose);
HWY_EXPORT(squared_norm);
HWY_EXPORT(adam);

void multiply(const MatrixProduct& product) { HWY_DYNAMIC_DISPATCH(multiply)(product); }

void project(const Matrix& in, const float* weights, const float* bias, Matrix& out) {
  HWY_DYNAMIC_DISPATCH(project)(in, weights, bias, out);
}

void transpose(const float* in, Matrix& out) { HWY_DYNAMIC_DISPATCH(transpose)(in, out); }

double squared_norm(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(squared_norm)(values); }

void adam(const AdamStep& step, std::span<const float> gradient, float* m, float* v, float* parameters) {
  HWY_DYNAMIC_DISPATCH(adam)(step, gradient, m, v, parameters);
}

}  // namespace foster::kernels
#endif
