#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

namespace foster {

/// A seeded stream of random bits: the SplitMix64 recurrence, whose whole state is one word.
class Random {
 public:
  using result_type = std::uint64_t;

  /// Streams with one seed and different `stream` numbers are unrelated.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed + step) + stream)) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() { return mix(state_ += step); }

  /// Uniform on [0, 1).
  double uniform() { return double((*this)() >> 11) * 0x1p-53; }

  /// An index drawn in proportion to `weights`, which sum to `total`. Never one of weight zero.
  template <class Weight>
  int pick(std::span<const Weight> weights, double total = 1) {
    double left = uniform() * total;
    int picked = 0;
    for (int i = 0; i < int(weights.size()); ++i) {
      // Without a branch, which the processor could not predict.
      picked = std::max(picked, i * (int(left >= 0) & int(weights[i] > 0)));
      left -= weights[i];
    }
    return picked;
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  std::uint64_t state_;
};

}  // namespace foster
