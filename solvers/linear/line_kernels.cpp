#include "solvers/linear/line_kernels.hpp"

#include <array>

#include "lib/base/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/linear/line_kernels.cpp"
#include <hwy/foreach_target.h>  // includes this file again for each target
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace foster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
struct Kernels {
  using Diagonals = typename LineKernels<Real>::Diagonals;
  static constexpr hn::CappedTag<Real, Layout::alignment> tag{};
  static constexpr hn::CappedTag<Real, Layout::alignment / 2> half{};
  static constexpr int lanes = hn::MaxLanes(tag);
  static constexpr int half_lanes = hn::MaxLanes(half);
  using Vec = hn::Vec<decltype(tag)>;
  // Moving lanes is several times cheaper within 16 bytes.
  static constexpr hn::CappedTag<Real, 16 / sizeof(Real)> short_tag{};
  static constexpr int short_lanes = hn::MaxLanes(short_tag);
  using Vec128 = hn::Vec<decltype(short_tag)>;

  static HWY_INLINE Vec load(const Real* from) { return hn::LoadU(tag, from); }

  /// Differences keep their digits where x is large and smooth.
  template <int Count>
  static HWY_INLINE void residual_block(int k, Diagonals diagonals, const Real* x, Slot own, const Real* b, Real gain,
                                        Real* out) {
    std::array<Vec, Count> here;
    std::array<Vec, Count> sum;
#pragma GCC unroll 4
    for (int v = 0; v < Count; ++v) {
      here[v] = load(x + own + k + v * lanes);
      sum[v] = (b == nullptr ? hn::Zero(tag) : load(b + k + v * lanes)) - hn::Set(tag, gain);
    }
    for (const auto& [rate, other] : diagonals) {
#pragma GCC unroll 4
      for (int v = 0; v < Count; ++v)
        sum[v] = hn::MulAdd(load(rate + k + v * lanes), load(x + other + k + v * lanes) - here[v], sum[v]);
    }
#pragma GCC unroll 4
    for (int v = 0; v < Count; ++v) hn::StoreU(sum[v], tag, out + k + v * lanes);
  }

  static void residual(int n, Diagonals diagonals, const Real* x, Slot own, const Real* b, Real gain, Real* out) {
    int k = 0;
    for (; k + 4 * lanes <= n; k += 4 * lanes) residual_block<4>(k, diagonals, x, own, b, gain, out);
    for (; k < n; k += lanes) residual_block<1>(k, diagonals, x, own, b, gain, out);
  }

  static void inflow(int n, Diagonals diagonals, const Real* x, const Real* source, Real restart, Real* out) {
    for (int k = 0; k < n; k += lanes) {
      Vec sum = hn::Set(tag, restart) * load(source + k);
      for (const auto& [rate, other] : diagonals) sum = hn::MulAdd(load(rate + k), load(x + other + k), sum);
      hn::StoreU(sum, tag, out + k);
    }
  }

#if HWY_TARGET == HWY_SCALAR
  template <bool Upward>
  static HWY_INLINE Vec128 compose(Vec128 t, Vec128 a, Vec128& carry) {
    return carry = hn::MulAdd(a, carry, t);
  }
#else
  /// Each lane takes the value `By` places before it, or else `fill`.
  template <bool Upward, int By>
  static HWY_INLINE Vec128 shifted(Vec128 values, Real fill) {
    return Upward ? hn::CombineShiftRightLanes<short_lanes - By>(short_tag, values, hn::Set(short_tag, fill))
                  : hn::CombineShiftRightLanes<By>(short_tag, hn::Set(short_tag, fill), values);
  }

  /// Each lane holds the map y -> t + a y from the value before it, and doubling composes those of a vector.
  /// Gives the values that follow `carry`, and moves that on.
  template <bool Upward, int By = 1>
  static HWY_INLINE Vec128 compose(Vec128 t, Vec128 a, Vec128& carry) {
    if constexpr (By < short_lanes) {
      return compose<Upward, 2 * By>(hn::MulAdd(a, shifted<Upward, By>(t, 0), t), a * shifted<Upward, By>(a, 1), carry);
    } else {
      constexpr int last = Upward ? short_lanes - 1 : 0;
      const Vec128 values = hn::MulAdd(a, carry, t);
      carry = hn::Broadcast<last>(values);
      return values;
    }
  }
#endif

  template <bool Upward>
  static HWY_INLINE void recur_one_way(int n, const Real* t, const Real* coupling, const Real* total, Real restart,
                                       Real* x) {
    const auto at = [](const Real* from) HWY_ATTR { return hn::LoadU(short_tag, from); };
    Vec128 carry = hn::Zero(short_tag);
    for (int done = 0; done < n; done += short_lanes) {
      const int k = Upward ? done : n - short_lanes - done;
      const Vec128 diagonal = at(total + k) + hn::Set(short_tag, restart);
      const Vec128 inverse = hn::IfThenElseZero(diagonal > hn::Zero(short_tag), hn::Set(short_tag, 1) / diagonal);
      const Vec128 y = compose<Upward>(at(t + k) * inverse, at(coupling + k) * inverse, carry);
      hn::StoreU(restart == 0 ? at(x + k) + y : y, short_tag, x + k);
    }
  }

  static void recur(int n, bool upward, const Real* t, const Real* coupling, const Real* total, Real restart, Real* x) {
    upward ? recur_one_way<true>(n, t, coupling, total, restart, x)
           : recur_one_way<false>(n, t, coupling, total, restart, x);
  }

  static void gather(int n, const Real* w, const Real* v, Real* even, Real* odd) {
    for (int k = 0; odd == nullptr && k < n; k += lanes)
      hn::StoreU(hn::MulAdd(load(w + k), load(v + k), load(even + k)), tag, even + k);
    for (int k = 0; odd != nullptr && 2 * k < n; k += half_lanes) {
      std::array<hn::Vec<decltype(half)>, 2> ws;
      std::array<hn::Vec<decltype(half)>, 2> vs;
      hn::LoadInterleaved2(half, w + 2 * k, ws[0], ws[1]);
      hn::LoadInterleaved2(half, v + 2 * k, vs[0], vs[1]);
      hn::StoreU(hn::MulAdd(ws[0], vs[0], hn::LoadU(half, even + k)), half, even + k);
      hn::StoreU(hn::MulAdd(ws[1], vs[1], hn::LoadU(half, odd + k)), half, odd + k);
    }
  }

  static void spread(int n, bool halved, const Real* coarse, Real factor, Real* x) {
    const auto changed = [factor](auto d, auto own, auto by)
                             HWY_ATTR { return factor == 0 ? own * by : hn::MulAdd(hn::Set(d, factor), by, own); };
    for (int k = 0; !halved && k < n; k += lanes) hn::StoreU(changed(tag, load(x + k), load(coarse + k)), tag, x + k);
    for (int k = 0; halved && 2 * k < n; k += half_lanes) {
      std::array<hn::Vec<decltype(half)>, 2> xs;
      hn::LoadInterleaved2(half, x + 2 * k, xs[0], xs[1]);
      const auto by = hn::LoadU(half, coarse + k);
      hn::StoreInterleaved2(changed(half, xs[0], by), changed(half, xs[1], by), half, x + 2 * k);
    }
  }

  static int divide(int n, const Real* x, const Real* w, Real* out, Real* sum) {
    Vec count = hn::Zero(tag);
    for (int k = 0; k < n; k += lanes) {
      Vec value = load(x + k);
      if (w != nullptr) value = hn::IfThenElseZero(load(w + k) > hn::Zero(tag), value / load(w + k));
      hn::StoreU(value, tag, out + k);
      if (sum != nullptr) hn::StoreU(load(sum + k) + value, tag, sum + k);
      count = count + hn::IfThenZeroElse(value == hn::Zero(tag), hn::Set(tag, 1));
    }
    return int(hn::GetLane(hn::SumOfLanes(tag, count)));
  }

  static LineKernels<Real> all() { return {residual, inflow, recur, gather, spread, divide}; }
};

}  // namespace

LineKernels<float> float_kernels() { return Kernels<float>::all(); }
LineKernels<double> double_kernels() { return Kernels<double>::all(); }

}  // namespace foster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foster {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);

template <>
const LineKernels<float>& LineKernels<float>::best() {
  static const LineKernels kernels = HWY_DYNAMIC_DISPATCH(float_kernels)();
  return kernels;
}

template <>
const LineKernels<double>& LineKernels<double>::best() {
  static const LineKernels kernels = HWY_DYNAMIC_DISPATCH(double_kernels)();
  return kernels;
}

}  // namespace foster
#endif
