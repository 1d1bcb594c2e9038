#include "solvers/exact/reach.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

namespace foster {
namespace {

/// A flood fill that closes one line at a time, so that the others receive whole segments.
class Search {
 public:
  Search(Patterns& patterns, const LineNumbers& lines)
      : patterns_(patterns),
        lines_(lines),
        axis_(lines.axis()),
        side_(lines.box()[axis_]),
        from_(lines.box().size()),
        to_(from_) {}

  std::vector<StateSpace::Segment> run(std::span<const Point> other_starts) {
    for (const Point& state : other_starts) {
      to_ = state;
      reach(1);
    }
    to_ = patterns_.model().start();
    reach(1);
    for (; !queue_.empty(); queue_.pop_front()) close(queue_.front());
    std::vector<StateSpace::Segment> segments;
    for (const auto& [number, line] : seen_) {
      for (Int first = line.next(done, 0); first < side_.size();) {
        const Int end = line.next(unseen, first);
        segments.push_back({number, {side_.min + first, side_.min + end - 1}});
        first = line.next(done, end);
      }
    }
    return segments;
  }

 private:
  static constexpr char unseen = 0;
  static constexpr char pending = 1;
  static constexpr char done = 2;
  struct Line {
    std::vector<char> marks;
    std::vector<Range> pieces;  // that were marked pending, as offsets from the start of the line

    Int next(char mark, Int from, Int end = Range::unbounded) const {
      end = std::min(end, Int(marks.size()));
      const void* found = from < end ? std::memchr(&marks[from], mark, end - from) : nullptr;
      return found == nullptr ? end : static_cast<const char*>(found) - marks.data();
    }
    Int count(char mark, Int from, Int most) const {
      Int length = 0;
      while (length < most && marks[from + length] == mark) ++length;
      return length;
    }
  };

  /// Marks `length` states from to_ on, as far as they are in the box.
  void reach(Int length) {
    const Int first = std::max(to_[axis_], side_.min) - side_.min;
    const Int end = std::min(to_[axis_] + length - 1, side_.max) - side_.min + 1;
    to_[axis_] = side_.min;
    if (first >= end || !lines_.contains(to_)) return;
    const std::uint64_t number = lines_.line(to_);
    Line& line = seen_[number];
    if (line.marks.empty()) {
      patterns_.budget().check_memory(double(seen_.size()) * double(side_.size() + 200));
      line.marks.resize(side_.size());
    }
    for (Int at = line.next(unseen, first, end); at < end; at = line.next(unseen, at, end)) {
      if (line.pieces.empty()) queue_.push_back(number);
      const Int count = line.count(unseen, at, end - at);
      line.pieces.push_back({at, at + count - 1});
      std::fill_n(line.marks.begin() + at, count, pending);
    }
  }

  void close(std::uint64_t number) {
    Line& line = seen_[number];
    while (!line.pieces.empty()) {
      Range piece = line.pieces.back();
      line.pieces.pop_back();
      while (piece.min > 0 && line.marks[piece.min - 1] == pending) --piece.min;
      for (Int at = line.next(pending, piece.min, piece.max + 1); at <= piece.max;) {
        lines_.point(number, side_.min + at, from_);
        Int length = side_.size() - at;
        const Pattern& pattern = patterns_.find(from_, axis_, 1, length);
        // A unit step along the line reaches the rest of the cell at once.
        if (!steps_along(pattern, 1)) length = line.count(pending, at, length);
        std::fill_n(line.marks.begin() + at, length, done);
        follow(pattern, length);
        if (steps_along(pattern, -1)) run_backward(at);
        at = line.next(pending, at + length, piece.max + 1);
        if (++visits_ % 1024 == 0) patterns_.budget().check_time();
      }
    }
  }

  void run_backward(Int at) {
    to_ = from_;
    to_[axis_] = side_.min + at;
    Int length = at + 1;
    patterns_.find(to_, axis_, -1, length);
    to_[axis_] -= length;
    reach(length);
  }

  bool steps_along(const Pattern& pattern, Int step) const {
    return std::ranges::any_of(pattern.jumps, [&](const Jump* jump) {
      const Point& offset = jump->offset();
      return jump->is_shift() && offset[axis_] == step && std::ranges::count(offset, 0) == std::ssize(offset) - 1;
    });
  }

  void follow(const Pattern& pattern, Int length) {
    const Int first = from_[axis_];
    for (const Jump* jump : pattern.jumps) {
      const std::optional<int> stride = stride_along(*jump, axis_);
      for (from_[axis_] = first; from_[axis_] < first + (stride ? 1 : length); ++from_[axis_]) {
        jump->apply(from_, to_);
        reach(stride == 1 ? length : 1);
      }
    }
  }

  Patterns& patterns_;
  const LineNumbers& lines_;
  int axis_;
  Range side_;
  Point from_, to_;
  std::unordered_map<std::uint64_t, Line> seen_;
  std::deque<std::uint64_t> queue_;
  std::int64_t visits_ = 0;
};

}  // namespace

std::optional<int> stride_along(const Jump& jump, int axis) {
  if (jump.is_shift()) return 1;
  for (int i = 0; i < int(jump.offset().size()); ++i) {
    if (i != axis && jump.slope(i, axis) != 0) return std::nullopt;
  }
  const Int slope = jump.slope(axis, axis);
  return slope == 0 || slope == 1 ? std::optional(int(slope)) : std::nullopt;
}

int longest_side(const Box& box) {
  int axis = 0;
  for (int i = 0; i < int(box.size()); ++i) {
    if (box[i].size() >= box[axis].size()) axis = i;
  }
  return axis;
}

StateSpace reachable_states(Patterns& patterns, const Box& box, std::span<const Point> other_starts) {
  const LineNumbers lines(box, longest_side(box));
  return {lines, Search(patterns, lines).run(other_starts)};
}

}  // namespace foster
