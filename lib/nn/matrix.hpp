#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <vector>

namespace foster {

/// The floats in a cache line, which is also the widest vector that the kernels use.
constexpr int line_floats = 16;
constexpr int padded(int count) { return (count + line_floats - 1) / line_floats * line_floats; }

template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{line_floats * sizeof(float)};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), alignment)); }
  void deallocate(T* pointer, std::size_t /*count*/) { ::operator delete(pointer, alignment); }
  bool operator==(const LineAllocator&) const = default;
};
using AlignedFloats = std::vector<float, LineAllocator<float>>;

/// A batch of vectors, one to a row. Rows are padded with zeros to whole cache lines, so kernels have no ragged edge.
class Matrix {
 public:
  Matrix(int rows, int columns) : columns_(columns) { resize(rows); }

  /// Allocates only to exceed the most rows held so far. A row that comes back has the values it had.
  void resize(int rows) {
    rows_ = rows;
    if (offset(rows) > values_.size()) values_.resize(offset(rows));
  }

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int stride() const { return padded(columns_); }
  float* data() { return values_.data(); }
  const float* data() const { return values_.data(); }
  std::span<float> operator[](int row) { return {data() + offset(row), std::size_t(columns_)}; }
  std::span<const float> operator[](int row) const { return {data() + offset(row), std::size_t(columns_)}; }

 private:
  std::size_t offset(int row) const { return std::size_t(row) * stride(); }

  int rows_ = 0;
  int columns_;
  AlignedFloats values_;
};

}  // namespace foster
