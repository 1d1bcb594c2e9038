#include "lib/model/state_space_json.hpp"

#include <nlohmann/json.hpp>

#include "lib/model/limits.hpp"

namespace foster {

using nlohmann::json;

json space_to_json(const StateSpace& space) {
  json box = json::array();
  for (const Range& range : space.box()) box.push_back({range.min, range.max});
  json segments = json::array();
  for (const StateSpace::Segment& segment : space.segments())
    segments.push_back({space.point(segment.first), segment.positions.size()});
  return {{"box", box}, {"axis", space.axis()}, {"segments", segments}};
}

std::shared_ptr<const StateSpace> space_from_json(const json& in) {
  Box box;
  for (const auto& [min, max] : in.at("box").get<std::vector<std::pair<Int, Int>>>()) {
    if (min <= -limits::magnitude || min > max || max >= limits::magnitude) return nullptr;
    box.push_back({min, max});
  }
  const Int axis = in.at("axis");
  if (axis < 0 || axis >= std::ssize(box)) return nullptr;
  const LineNumbers lines(box, int(axis));
  std::vector<StateSpace::Segment> segments;
  for (const auto& [first, length] : in.at("segments").get<std::vector<std::pair<Point, Int>>>()) {
    if (first.size() != box.size() || !lines.contains(first) || length < 1 || length > box[axis].max - first[axis] + 1)
      return nullptr;
    segments.push_back({lines.line(first), {first[axis], first[axis] + length - 1}});
  }
  return std::make_shared<const StateSpace>(lines, std::move(segments));
}

}  // namespace foster
