#include "solvers/linear/hierarchy.hpp"

#include <algorithm>
#include <limits>

#include "lib/base/budget.hpp"

namespace foster {
namespace {

constexpr Int coarsest_size = 100;
constexpr double slow = 0.1;  // of the fastest pace

Layout layout_of(std::size_t lines, Int side) {
  const Int pitch = (side + Layout::alignment - 1) / Layout::alignment * Layout::alignment;
  if (double(lines + 3) * double(pitch) > std::numeric_limits<Slot>::max())
    throw OutOfBudget("the box has too many states");
  return {int(lines), int(side), int(pitch)};
}

/// The lines that exist, of a box.
struct Lines {
  LineNumbers numbering;
  std::vector<std::uint64_t> numbers;

  Int side() const { return numbering.box()[numbering.axis()].size(); }
};

/// Halves the variables whose `shift` is 1, counting from the corner of the box.
Layout merge(Lines& lines, const std::vector<int>& shift) {
  const Box& box = lines.numbering.box();
  const int axis = lines.numbering.axis();
  Box halved;
  for (std::size_t i = 0; i < box.size(); ++i) halved.push_back({0, (box[i].size() - 1) >> shift[i]});
  Lines coarse{LineNumbers(halved, axis)};
  std::vector<std::uint64_t> images;
  Point point(box.size());
  for (const std::uint64_t number : lines.numbers) {
    lines.numbering.point(number, box[axis].min, point);
    for (std::size_t i = 0; i < box.size(); ++i) point[i] = (point[i] - box[i].min) >> shift[i];
    images.push_back(coarse.numbering.line(point));
  }
  coarse.numbers = images;
  std::ranges::sort(coarse.numbers);
  coarse.numbers.erase(std::unique(coarse.numbers.begin(), coarse.numbers.end()), coarse.numbers.end());

  Layout layout = layout_of(coarse.numbers.size(), coarse.side());
  layout.is_halved = shift[axis] == 1;
  layout.members.resize(layout.lines);
  for (const std::uint64_t image : images) {
    const auto parent = int(std::ranges::lower_bound(coarse.numbers, image) - coarse.numbers.begin());
    layout.members[parent].push_back(int(layout.parent.size()));
    layout.parent.push_back(parent);
  }
  lines = std::move(coarse);
  return layout;
}

}  // namespace

Hierarchy::Hierarchy(const StateSpace& space, Vector pace) {
  Lines lines{space.lines()};
  for (const StateSpace::Segment& segment : space.segments()) {
    if (!lines.numbers.empty() && lines.numbers.back() == segment.line) continue;
    lines.numbers.push_back(segment.line);
    line_start.push_back(segment.first);
  }
  line_start.push_back(space.size());
  levels.push_back(layout_of(lines.numbers.size(), lines.side()));
  slot_of.reserve(space.size());
  for (int line = 0; const StateSpace::Segment& segment : space.segments()) {
    if (segment.line != lines.numbers[line]) ++line;
    const auto first = Slot(levels[0].slot(line) + segment.positions.min - space.box()[space.axis()].min);
    for (Slot k = 0; k < segment.positions.size(); ++k) slot_of.push_back(first + k);
  }

  Int last_doubled = levels[0].lines * lines.side();
  do {
    const Box& box = lines.numbering.box();
    double fastest = 0;
    for (std::size_t i = 0; i < box.size(); ++i) fastest = std::max(fastest, box[i].size() > 1 ? pace[i] : 0);
    std::vector<int> shift(box.size());
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (pace[i] < slow * fastest) continue;
      shift[i] = 1;
      pace[i] /= 2;
    }
    Layout& level = levels.emplace_back(merge(lines, shift));
    // Two visits to each level would cost more than the finest unless the levels shrink well.
    if (3 * Int(level.lines) * level.side > last_doubled) continue;
    level.visits = 2;
    last_doubled = Int(level.lines) * level.side;
  } while (levels.back().lines * lines.side() > coarsest_size);
  levels.back().visits = 1;
}

}  // namespace foster
