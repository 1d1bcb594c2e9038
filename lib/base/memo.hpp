#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace foster {

/// Remembers recent results of a function of some coordinates of a point; each result is a row of `width` values.
/// A new result takes the place of an old one with the same hash. The table starts with two rows, and doubles as it is
/// missed while it stays within `max_bytes`. Not thread-safe.
template <class T>
class Memo {
 public:
  Memo(std::vector<int> coordinates, std::size_t width, std::size_t max_bytes = 1 << 21)
      : coordinates_(std::move(coordinates)), width_(width), max_bytes_(max_bytes) {
    resize(1);
  }
  /// Of the first `dimension` coordinates.
  Memo(int dimension, std::size_t width) : Memo(std::vector<int>(dimension), width) {
    std::iota(coordinates_.begin(), coordinates_.end(), 0);
  }

  /// The row for this point, valid until the next call. If it is not at hand, compute(row) fills it, or throws.
  template <class Compute>
  std::span<T> at(std::span<const std::int64_t> point, const Compute& compute) {
    std::uint64_t hash = 0;
    for (const int i : coordinates_) hash = (hash + std::uint64_t(point[i])) * 0x9e3779b97f4a7c15;
    const std::size_t row = hash >> (64 - bits_);
    const std::int64_t* key = &keys_[row * key_size()];
    std::int64_t differs = *key ^ 1;
    for (const int i : coordinates_) differs |= *++key ^ point[i];
    return differs == 0 ? values(row) : fill(hash, point, compute);
  }

 private:
  std::size_t key_size() const { return 1 + coordinates_.size(); }
  std::span<T> values(std::size_t row) { return {values_.data() + row * width_, width_}; }

  void resize(int bits) {
    bits_ = bits;
    misses_ = 0;
    keys_.assign(key_size() << bits, 0);
    values_.resize(width_ << bits);
  }

  template <class Compute>
  [[gnu::noinline]] std::span<T> fill(std::uint64_t hash, std::span<const std::int64_t> point, const Compute& compute) {
    const std::size_t bytes = keys_.size() * sizeof(std::int64_t) + values_.size() * sizeof(T);
    if (++misses_ >> bits_ != 0 && 2 * bytes <= max_bytes_) resize(bits_ + 1);
    const std::size_t row = hash >> (64 - bits_);
    std::int64_t* key = &keys_[row * key_size()];
    *key = 0;
    compute(values(row));
    *key = 1;
    for (const int i : coordinates_) *++key = point[i];
    return values(row);
  }

  std::vector<int> coordinates_;
  std::size_t width_, max_bytes_;
  int bits_ = 0;
  std::size_t misses_ = 0;
  std::vector<std::int64_t> keys_;  // for each row, 1 if it is filled, and then the coordinates
  std::vector<T> values_;
};

}  // namespace foster
