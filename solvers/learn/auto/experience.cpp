#include "solvers/learn/auto/experience.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/learned/lookahead.hpp"

namespace foster {

Experience::Experience(const Environment::Shape& shape)
    : shape_(shape),
      points_(shape.inputs),
      states_(shape.state_inputs),
      observations_(shape.inputs - shape.state_inputs),
      moves_(2 * shape.state_inputs),
      point_(shape.inputs),
      move_(2 * shape.state_inputs) {}

Experience::Situation& Experience::add(std::span<const std::int64_t> point) {
  return situations_.emplace_back(Situation{states_.add(point), observations_.add(point.subspan(shape_.state_inputs))});
}

int Experience::meet(const Environment& environment) {
  std::ranges::transform(environment.observation(), point_.begin(), whole_input);
  const int number = points_.add(point_);
  if (number == std::ssize(situations_)) {
    const std::span<const std::uint8_t> allowed = environment.allowed();
    if (std::ranges::count(allowed, 0) == std::ssize(allowed)) throw InputError("the environment allows no action");
    add(point_).allowed = &*masks_.emplace(allowed.begin(), allowed.end()).first;
  }
  return number;
}

void Experience::record(int from, int action, const Environment::Step& step, int to) {
  const PointNumbers::Coordinates before = points_[from];
  const PointNumbers::Coordinates after = points_[to];
  for (int part = 0; part < std::ssize(move_); ++part) move_[part] = part_of(after, part) - part_of(before, part);
  const int move = moves_.add(move_);

  std::vector<Tally>& tallies = situations_[from].tallies;
  auto tally = std::ranges::find(tallies, action, &Tally::action);
  if (tally == tallies.end()) tally = tallies.insert(tally, {action});
  tally->time += step.elapsed;
  tally->cost += step.cost;
  auto result = std::ranges::find(tally->results, move, &Tally::Result::move);
  if (result == tally->results.end()) result = tally->results.insert(result, {move});
  ++result->count;
}

void Experience::forget_half() {
  Experience kept(shape_);
  for (int k = 0; k < points_.size(); k += 2) {
    kept.points_.add(points_[k]);
    Situation& situation = kept.add(points_[k]);
    situation.allowed = &*kept.masks_.insert(*situations_[k].allowed).first;
    situation.tallies = std::move(situations_[k].tallies);
    for (Tally& tally : situation.tallies) {
      for (Tally::Result& result : tally.results) result.move = kept.moves_.add(moves_[result.move]);
    }
  }
  *this = std::move(kept);
}

double Experience::bytes() const {
  return (400 + 40.0 * shape_.inputs) * points_.size() + 32.0 * shape_.state_inputs * moves_.size();
}

}  // namespace foster
