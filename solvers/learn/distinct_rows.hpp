#pragma once

#include <span>
#include <vector>

#include "lib/nn/matrix.hpp"

namespace foster {

/// Numbers the distinct rows it is shown, in order of first sight. States on a lattice recur, and a network need
/// see each only once.
class DistinctRows {
 public:
  /// Holds up to `capacity` rows, and never allocates again.
  DistinctRows(int capacity, int columns);

  void clear();
  /// The number of the row with these bits, which is added if it is new.
  int insert(std::span<const float> row);
  const Matrix& rows() const { return rows_; }

 private:
  Matrix rows_;
  std::vector<int> slots_;  // row numbers, in a hash table with linear probing that is at most half full
};

}  // namespace foster
