#include "solvers/linear/hierarchy.hpp"

#include <algorithm>
#include <optional>

namespace foster {
namespace {

constexpr StateIndex coarsest_size = 150;
constexpr double slow = 0.1;  // of the fastest pace

/// Halves some coordinates, counted from the corner of the box.
struct Halving {
  const Box& box;
  std::vector<int> shift;

  Int operator()(int variable, Int value) const { return (value - box[variable].min) >> shift[variable]; }
  void apply(std::span<Int> point) const {
    for (int i = 0; i < int(point.size()); ++i) point[i] = (*this)(i, point[i]);
  }
};

StateSpace coarsen(const StateSpace& fine, const Halving& halve, std::vector<StateIndex>& parent) {
  const int axis = fine.axis();
  Box box;
  for (int i = 0; i < fine.dimension(); ++i) box.push_back({0, halve(i, fine.box()[i].max)});
  const LineNumbers lines(box, axis);
  Point point(fine.dimension());
  const auto go_to_image = [&](const StateSpace::Segment& segment) {
    fine.lines().point(segment.line, segment.positions.min, point);
    halve.apply(point);
  };
  std::vector<StateSpace::Segment> segments;
  for (const StateSpace::Segment& segment : fine.segments()) {
    go_to_image(segment);
    segments.push_back({lines.line(point), {point[axis], halve(axis, segment.positions.max)}});
  }
  StateSpace coarse(lines, std::move(segments));
  parent.reserve(fine.size());
  for (const StateSpace::Segment& segment : fine.segments()) {
    go_to_image(segment);
    const Int origin = coarse.find(point) - point[axis];
    for (Int position = segment.positions.min; position <= segment.positions.max; ++position) {
      parent.push_back(StateIndex(origin + halve(axis, position)));
    }
  }
  return coarse;
}

}  // namespace

std::vector<Aggregation> aggregate(const StateSpace& space, Vector pace) {
  std::vector<Aggregation> levels;
  std::optional<StateSpace> coarse;
  for (const StateSpace* fine = &space; fine->size() > coarsest_size; fine = &*coarse) {
    double fastest = 0;
    for (int i = 0; i < fine->dimension(); ++i) {
      if (fine->box()[i].size() > 1) fastest = std::max(fastest, pace[i]);
    }
    Halving halve{fine->box(), std::vector<int>(fine->dimension())};
    for (int i = 0; i < fine->dimension(); ++i) {
      if (pace[i] < slow * fastest) continue;
      halve.shift[i] = 1;
      pace[i] /= 2;
    }
    std::vector<StateIndex> parent;
    StateSpace next = coarsen(*fine, halve, parent);
    // A step that merges little, as on a sparse lattice, joins the one before.
    if (!levels.empty() && 3 * std::int64_t(fine->size()) > 2 * std::ssize(levels.back().parent)) {
      for (StateIndex& state : levels.back().parent) state = parent[state];
      levels.back().coarse_size = next.size();
    } else {
      levels.push_back({std::move(parent), next.size()});
    }
    coarse = std::move(next);
  }
  return levels;
}

}  // namespace foster
