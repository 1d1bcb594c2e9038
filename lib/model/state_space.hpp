#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lib/model/model.hpp"

namespace foster {

using StateIndex = std::int32_t;
inline constexpr StateIndex no_state = -1;

/// Numbers the lines of a box that run along one axis, in lexicographic order of the other coordinates.
class LineNumbers {
 public:
  /// Throws OutOfBudget if there are more lines than 64 bits can number.
  LineNumbers(Box box, int axis);

  const Box& box() const { return box_; }
  int axis() const { return axis_; }
  bool contains(std::span<const Int> point) const {
    for (std::size_t i = 0; i < box_.size(); ++i) {
      if (!box_[i].contains(point[i])) return false;
    }
    return true;
  }
  /// The line through a point of the box.
  std::uint64_t line(std::span<const Int> point) const {
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < box_.size(); ++i) number += strides_[i] * std::uint64_t(point[i] - box_[i].min);
    return number;
  }
  /// Writes the point at `position` along a line.
  void point(std::uint64_t line, Int position, std::span<Int> point) const;

 private:
  Box box_;
  int axis_;
  std::vector<std::uint64_t> strides_;
};

/// Some states of a box, numbered so that neighbours along one axis have consecutive indices. Only the states that
/// are present take room, so a model with many bounded variables costs no more than what it reaches.
class StateSpace {
 public:
  /// Neighbours along the axis.
  struct Segment {
    std::uint64_t line = 0;
    Range positions;
    StateIndex first = 0;
  };

  /// The segments may come in any order, touch or overlap; their `first` is ignored.
  StateSpace(LineNumbers lines, std::vector<Segment> segments);

  const Box& box() const { return lines_.box(); }
  int axis() const { return lines_.axis(); }
  int dimension() const { return int(box().size()); }
  StateIndex size() const { return size_; }
  const LineNumbers& lines() const { return lines_; }
  std::span<const Segment> segments() const { return segments_; }

  /// The segment that holds a point, or null.
  const Segment* segment(std::span<const Int> point) const;
  /// The index of a point, or no_state.
  StateIndex find(std::span<const Int> point) const {
    const Segment* found = segment(point);
    return found == nullptr ? no_state : found->first + StateIndex(point[axis()] - found->positions.min);
  }
  Point point(StateIndex index) const;

  /// Calls visit(index, point) for each state, in order.
  template <class Visit>
  void for_each(Visit visit) const {
    Point at(dimension());
    for (const Segment& segment : segments_) {
      lines_.point(segment.line, segment.positions.min, at);
      for (StateIndex k = 0; k < segment.positions.size(); ++k, ++at[axis()])
        visit(segment.first + k, std::as_const(at));
    }
  }

 private:
  LineNumbers lines_;
  std::vector<Segment> segments_;
  std::unordered_map<std::uint64_t, std::int32_t> first_segment_;  // of each line
  StateIndex size_ = 0;
};

}  // namespace foster
