#include "solvers/certify/paths.hpp"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "lib/check/argument.hpp"

namespace foster {
namespace {

/// The states that a search may visit: some to look around, and more for each unit of the distance to go.
constexpr double spare_states = 3'000;
constexpr double states_per_distance = 100;
constexpr double most_searched_states = 2e6;

double shortfall(const Range& range, double value) {
  return std::max(0.0, double(range.min) - value) + std::max(0.0, value - double(range.max));
}

}  // namespace

double distance_to(const Region& region, const Point& state) {
  double distance = 0;
  for (std::size_t i = 0; i < state.size(); ++i) distance += shortfall(region.box()[i], double(state[i]));
  for (const auto& [form, range] : region.bands()) {
    const auto size = [](const LinearForm::Term& term) { return std::abs(term.coefficient); };
    distance += shortfall(range, double(form.at(state))) / double(size(std::ranges::max(form.terms, {}, size)));
  }
  return distance;
}

std::vector<Point> find_path(Question& question, const Point& from, const std::function<double(const Point&)>& distance,
                             const Point& direction) {
  using Entry = std::pair<double, Point>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  std::unordered_map<Point, Point, Hash> parents{{from, {}}};
  open.emplace(distance(from), from);
  const Region everywhere(question.model);
  Point landing(from.size());
  const double effort = std::min(spare_states + states_per_distance * open.top().first, most_searched_states);
  while (!open.empty() && open.top().first > 0 && double(parents.size()) < effort) {
    question.budget().check_time();
    const Point state = open.top().second;
    open.pop();
    std::vector<Mixture> mixtures;
    try {
      Probe probe(everywhere, AlongRay{state, direction});
      mixtures = question.mixer.mixtures(probe, question.conduct);
    } catch (const Rejected&) {
      continue;
    }
    for (const Mixture& mixture : mixtures) {
      for (const Mixture::Part& part : mixture.parts) {
        for (const Move::Transition& transition : part.move->transitions) {
          transition.jump->apply(state, landing);
          if (keeps_direction(*transition.jump, direction) && parents.try_emplace(landing, state).second)
            open.emplace(distance(landing), landing);
        }
      }
    }
  }
  std::vector<Point> path;
  if (open.empty() || open.top().first > 0) return path;
  for (Point state = open.top().second; !state.empty(); state = parents.at(state)) path.push_back(state);
  std::ranges::reverse(path);
  return path;
}

}  // namespace foster
