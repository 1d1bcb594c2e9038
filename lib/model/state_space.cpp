#include "lib/model/state_space.hpp"

#include <algorithm>
#include <limits>

#include "lib/base/budget.hpp"

namespace foster {

LineNumbers::LineNumbers(Box box, int axis) : box_(std::move(box)), axis_(axis), strides_(box_.size()) {
  std::uint64_t stride = 1;
  for (int i = int(box_.size()) - 1; i >= 0; --i) {
    if (i == axis) continue;
    strides_[i] = stride;
    if (__builtin_mul_overflow(stride, box_[i].size(), &stride)) throw OutOfBudget("the box has too many states");
  }
}

void LineNumbers::point(std::uint64_t line, Int position, std::span<Int> point) const {
  for (int i = 0; i < int(box_.size()); ++i) {
    point[i] = i == axis_ ? position : box_[i].min + Int(line / strides_[i] % std::uint64_t(box_[i].size()));
  }
}

StateSpace::StateSpace(LineNumbers lines, std::vector<Segment> segments) : lines_(std::move(lines)) {
  std::ranges::sort(segments, {},
                    [](const Segment& segment) { return std::pair(segment.line, segment.positions.min); });
  for (const Segment& segment : segments) {
    Segment* last = segments_.empty() ? nullptr : &segments_.back();
    if (last != nullptr && last->line == segment.line && segment.positions.min <= last->positions.max + 1) {
      last->positions.max = std::max(last->positions.max, segment.positions.max);
    } else {
      segments_.push_back(segment);
    }
  }
  first_segment_.reserve(segments_.size());
  for (Segment& segment : segments_) {
    if (segment.positions.size() > std::numeric_limits<StateIndex>::max() - size_) {
      throw OutOfBudget("the box has too many states");
    }
    segment.first = size_;
    size_ += StateIndex(segment.positions.size());
    first_segment_.try_emplace(segment.line, std::int32_t(&segment - segments_.data()));
  }
}

const StateSpace::Segment* StateSpace::segment(std::span<const Int> point) const {
  if (!lines_.contains(point)) return nullptr;
  const std::uint64_t line = lines_.line(point);
  const auto found = first_segment_.find(line);
  if (found == first_segment_.end()) return nullptr;
  const Int position = point[axis()];
  const auto is_before = [&](const Segment& segment) {
    return segment.line == line && segment.positions.max < position;
  };
  auto segment = segments_.begin() + found->second;
  if (is_before(*segment)) segment = std::partition_point(segment, segments_.end(), is_before);
  const bool holds = segment != segments_.end() && segment->line == line && segment->positions.contains(position);
  return holds ? &*segment : nullptr;
}

Point StateSpace::point(StateIndex index) const {
  const Segment& segment = *std::prev(std::ranges::upper_bound(segments_, index, {}, &Segment::first));
  Point result(dimension());
  lines_.point(segment.line, segment.positions.min + (index - segment.first), result);
  return result;
}

}  // namespace foster
