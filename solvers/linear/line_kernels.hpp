#pragma once

#include <span>

#include "solvers/linear/hierarchy.hpp"

namespace foster {

/// Jumps between two lines, all by one offset: the k-th state of one line has rate[k] with the slot other + k.
template <class Real>
struct Diagonal {
  const Real* rate = nullptr;
  Slot other = 0;
};

/// Loops over one line, in the best vector instructions that the processor has. `n` is a layout's pitch.
template <class Real>
struct LineKernels {
  using Diagonals = std::span<const Diagonal<Real>>;

  /// out = b - gain + the sum of rate * (x there - x here), for the line at `own`. A null b is 0.
  void (*residual)(int n, Diagonals diagonals, const Real* x, Slot own, const Real* b, Real gain, Real* out);
  /// out = restart * source + the sum of rate * x there.
  void (*inflow)(int n, Diagonals diagonals, const Real* x, const Real* source, Real restart, Real* out);
  /// Solves (total + restart) y[k] = t[k] + coupling[k] y[k - 1], or y[k + 1] if not `upward`; y is 0 where the left
  /// factor is. Adds y to x if there is no restart, and otherwise replaces x.
  void (*recur)(int n, bool upward, const Real* t, const Real* coupling, const Real* total, Real restart, Real* x);
  /// even[k] += (w v)[2k] and odd[k] += (w v)[2k + 1]; or with a null `odd`, even[k] += (w v)[k].
  void (*gather)(int n, const Real* w, const Real* v, Real* even, Real* odd);
  /// x[k] += factor * coarse[k], or coarse[k / 2] if `halved`. With a factor of 0, x is multiplied by that instead.
  void (*spread)(int n, bool halved, const Real* coarse, Real factor, Real* x);
  /// out = x / w where w is positive, and else 0. A null w is 1. Adds out to `sum`, unless that is null.
  /// Gives the number of entries that are not 0.
  int (*divide)(int n, const Real* x, const Real* w, Real* out, Real* sum);

  static const LineKernels& best();
};
template <>
const LineKernels<float>& LineKernels<float>::best();
template <>
const LineKernels<double>& LineKernels<double>::best();

}  // namespace foster
