#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace foster {

/// Part 2i of a state is the positive part of its i-th variable, and part 2i + 1 the negative part.
inline std::int64_t part_of(std::span<const std::int64_t> state, int part) {
  const std::int64_t value = part % 2 == 0 ? state[part / 2] : -state[part / 2];
  return value > 0 ? value : 0;
}

/// Features y of the state, for value functions V = sum over j <= k of w_jk y_j y_k. The first feature is 1. Each other
/// is a part z of the state, or exp(-z / scale) for a sum of parts: a boundary layer.
///
/// A move d of the parts changes y_j by u_j(state) g_j(d). So the drift of V in any state follows from the rates of
/// g_j and g_j g_k alone, which are called the moments of the law of d. Like the weights, they are listed by product():
/// with g_0 = 1, and the cost in the place of the product (0, 0).
struct Basis {
  struct Feature {
    std::vector<int> parts;
    double scale = 0;  // 0 for the sum itself

    friend bool operator==(const Feature&, const Feature&) = default;
  };
  /// The features in one state.
  struct Values {
    std::vector<double> y, u;
  };

  std::vector<Feature> features;  // without the first

  int size() const { return int(features.size()) + 1; }
  static int product(int j, int k) { return k * (k + 1) / 2 + j; }
  int products() const { return product(0, size()); }

  void evaluate(std::span<const std::int64_t> state, Values& values) const;
  /// The products, of which V is a weighted sum.
  void multiply(const Values& at, std::span<double> out) const;
  /// Adds a move that is made at some rate to a law's moments.
  void add_move(std::span<const std::int64_t> move, double rate, std::span<double> moments) const;
  /// What a unit of each moment adds to the cost plus the drift of V.
  void prices(const Values& at, std::span<const double> weights, std::span<double> out) const;
  /// The drift of each product under a law, with 0 for the constant.
  void drifts(const Values& at, std::span<const double> moments, std::span<double> out) const;

  friend bool operator==(const Basis&, const Basis&) = default;
};

}  // namespace foster
