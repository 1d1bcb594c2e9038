#include "lib/base/point_numbers.hpp"

#include <algorithm>

#include "lib/base/hash.hpp"

namespace foster {

std::size_t PointNumbers::place(Coordinates point) const {
  point = point.first(dimension_);
  const std::size_t mask = table_.size() - 1;
  std::size_t at = Hash()(point) & mask;
  while (table_[at] >= 0 && !std::ranges::equal((*this)[table_[at]], point)) at = (at + 1) & mask;
  return at;
}

int PointNumbers::add(Coordinates point) {
  int& entry = table_[place(point)];
  if (entry >= 0) return entry;
  const int number = entry = size_++;
  points_.insert(points_.end(), point.begin(), point.begin() + std::ptrdiff_t(dimension_));
  if (2 * std::size_t(size_) > table_.size()) {
    table_.assign(4 * table_.size(), -1);
    for (int k = 0; k < size_; ++k) table_[place((*this)[k])] = k;
  }
  return number;
}

}  // namespace foster
