#pragma once

#include <cstddef>
#include <type_traits>

namespace foster {

inline std::size_t mix_hash(std::size_t seed, std::size_t value) {
  seed = (seed ^ value) * 0x9e3779b97f4a7c15;
  return seed ^ (seed >> 29);
}

/// Hashes integers, types with a hash() member, and ranges of either.
struct Hash {
  template <class T>
  std::size_t operator()(const T& value) const {
    if constexpr (std::is_integral_v<T>) {
      return std::size_t(value);
    } else if constexpr (requires { value.hash(); }) {
      return value.hash();
    } else {
      std::size_t seed = 1;
      for (const auto& element : value) seed = mix_hash(seed, (*this)(element));
      return seed;
    }
  }
};

}  // namespace foster
