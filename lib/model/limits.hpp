#pragma once

#include <cstddef>
#include <cstdint>

/// Sizes past which a model is refused. docs/language.md lists them.
namespace foster::limits {

inline constexpr std::size_t file_bytes = 1 << 20;
inline constexpr std::int64_t unrolled = 1'000'000;  // terms and events made by ranges
inline constexpr std::int64_t pieces = 2'000'000;    // numbers, names and operations once unrolled, and array elements
inline constexpr std::size_t constant_bits = 200'000;
inline constexpr std::size_t chain = 1'000;  // operands in a row, as in a + b + c
inline constexpr std::size_t events = 10'000;
inline constexpr std::int64_t variables = 250;  // state, observations and decisions together
inline constexpr std::int64_t actions = 100'000;
inline constexpr std::int64_t magnitude = 1'000'000'000'000'000;  // of any integer; doubles hold these exactly
inline constexpr std::size_t joint_observations = 65'536;         // for the exact solvers; simulation has no limit
inline constexpr std::size_t outcomes = 100'000;                  // of one action in one state, for the exact solvers

}  // namespace foster::limits
