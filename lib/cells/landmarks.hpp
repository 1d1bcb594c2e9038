#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lib/cells/formula.hpp"

namespace foster {

/// How far out, along each state variable, a comparison has been seen to change its answer. A truncation that
/// stops short of a landmark has not yet seen what the model does there.
class Landmarks {
 public:
  explicit Landmarks(const Model& model);

  /// Records where `compared` changes sign along each axis, from the point of `box` nearest the start.
  void note_sign_changes(const Formula& compared, std::span<const Range> box);
  /// Records the same for each comparison as the file writes it, from the start. Within a cell that pins the
  /// variable, a comparison has one answer and would go unseen.
  void note_comparisons();
  void note(int variable, double position);
  void merge(const Landmarks& other);
  /// For each state variable, a range that holds the start and every landmark.
  const std::vector<Range>& reach() const { return reach_; }

 private:
  void scan(const std::function<double(const Point&)>& compared, Point point, int variable, const Range& range);

  const Model* model_;
  std::vector<Range> reach_;
};

}  // namespace foster
