#include "solvers/learn/distinct_rows.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <string_view>

namespace foster {
namespace {

constexpr int vacant = -1;

std::string_view bytes(std::span<const float> row) {
  return {reinterpret_cast<const char*>(row.data()), row.size_bytes()};
}

}  // namespace

DistinctRows::DistinctRows(int capacity, int columns)
    : rows_(capacity, columns), slots_(std::bit_ceil(2 * std::size_t(capacity))) {
  clear();
}

void DistinctRows::clear() {
  rows_.resize(0);
  std::ranges::fill(slots_, vacant);
}

int DistinctRows::insert(std::span<const float> row) {
  for (std::size_t probe = std::hash<std::string_view>()(bytes(row));; ++probe) {
    int& number = slots_[probe & (slots_.size() - 1)];
    if (number == vacant) {
      number = rows_.rows();
      rows_.resize(number + 1);
      std::ranges::copy(row, rows_[number].begin());
      return number;
    }
    if (bytes(rows_[number]) == bytes(row)) return number;
  }
}

}  // namespace foster
