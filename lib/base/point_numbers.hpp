#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace foster {

/// Numbers distinct points in order of first appearance.
class PointNumbers {
 public:
  using Coordinates = std::span<const std::int64_t>;

  explicit PointNumbers(int dimension) : dimension_(dimension), table_(16, -1) {}

  /// Reads the first `dimension` coordinates, and gives a new point the next number.
  int add(Coordinates point);
  /// -1 for a point never added.
  int find(Coordinates point) const { return table_[place(point)]; }
  Coordinates operator[](int number) const { return Coordinates(points_).subspan(number * dimension_, dimension_); }
  int size() const { return size_; }

 private:
  std::size_t place(Coordinates point) const;

  std::size_t dimension_;
  int size_ = 0;
  std::vector<std::int64_t> points_;
  std::vector<int> table_;
};

}  // namespace foster
