#include "solvers/certify/conservation.hpp"

#include <algorithm>
#include <set>

#include "lib/model/limits.hpp"
#include "solvers/certify/simplex.hpp"
#include "solvers/exact/box.hpp"

namespace foster {
namespace {

constexpr std::size_t most_visits = 200;
constexpr std::size_t most_changes = 100;

/// The changes of state near the start. Strikes out of `open` each variable that one of them raises for nothing.
std::set<Point> changes_near_start(Patterns& patterns, std::vector<int>& open) {
  std::set<Point> changes;
  std::vector<Point> states{patterns.model().start()};
  Point landing = states[0];
  for (std::size_t k = 0; k < states.size() && !open.empty(); ++k) {
    Int length = 1;
    const Point from = states[k];
    for (const Jump* jump : patterns.find(from, 0, 1, length).jumps) {
      jump->apply(from, landing);
      if (states.size() < most_visits && std::ranges::count(states, landing) == 0) states.push_back(landing);
      std::ranges::transform(landing, from, landing.begin(), std::minus());
      if (std::ranges::min(landing) >= 0) std::erase_if(open, [&](int i) { return landing[i] > 0; });
      changes.insert(landing);
    }
    if (changes.size() > most_changes) open.clear();
  }
  return changes;
}

}  // namespace

Box conserved_ranges(Patterns& patterns) {
  const Model& model = patterns.model();
  Box ranges = all_values(model);
  std::vector<int> open;
  for (int i = 0; i < model.state_size(); ++i) {
    if (ranges[i].has_min() && !ranges[i].has_max()) open.push_back(i);
  }
  // Weights w >= 0 with w . change <= 0, and w . (start - min) <= 1, keep variable i within 1 / w_i of its least.
  std::vector<std::vector<Rational>> rows;
  for (const Point& change : changes_near_start(patterns, open)) rows.emplace_back(change.begin(), change.end());
  std::vector<Rational> bounds(rows.size());
  std::vector<Rational> stock;
  for (const Variable& variable : model.state)
    stock.emplace_back(variable.range.has_min() ? variable.start - variable.range.min : limits::magnitude);
  rows.push_back(stock);
  bounds.emplace_back(1);
  for (const int i : open) {
    std::vector<Rational> own(ranges.size());
    own[i] = 1;
    rows.push_back(own);
    bounds.emplace_back(2);
    const Rational weight = maximise_exactly(rows, bounds, own).value()[i];
    rows.pop_back();
    bounds.pop_back();
    if (weight * 1'000'000'000 > 1) ranges[i].max = ranges[i].min + *(1 / weight).floor().to_int();
  }
  return ranges;
}

}  // namespace foster
