#include <algorithm>
#include <cmath>

#include "solvers/learn/auto/value_fit.hpp"

namespace foster {
namespace {

constexpr int most_features = 24;
constexpr double scale_ratio = 3;

}  // namespace

Basis choose_basis(const Experience& experience) {
  const int parts = 2 * experience.shape().state_inputs;
  std::vector<double> reach(parts);
  std::vector<double> fall(parts, 2);
  for (int part = 0; part < parts; ++part) {
    for (int s = 0; s < experience.states().size(); ++s)
      reach[part] = std::max(reach[part], double(part_of(experience.states()[s], part)));
    for (int m = 0; m < experience.moves().size(); ++m)
      fall[part] = std::max(fall[part], -double(experience.moves()[m][part]));
  }
  Basis basis;
  std::vector<std::vector<int>> singles;
  std::vector<std::vector<int>> pairs;
  for (int part = 0; part < parts; ++part) {
    if (reach[part] > 0) basis.features.push_back({{part}});
    if (reach[part] < 3) continue;
    for (const std::vector<int>& other : singles) {
      if (other[0] / 2 != part / 2) pairs.push_back({other[0], part});
    }
    singles.push_back({part});
  }
  // A layer much thinner than a move would blow up where that move is wrongly expected.
  const auto add_layers = [&](const std::vector<std::vector<int>>& sums, double scale) {
    std::vector<Basis::Feature> layers;
    for (const std::vector<int>& sum : sums) {
      if (std::ranges::all_of(sum, [&](int part) { return fall[part] <= 2 * scale && 3 * scale <= reach[part]; }))
        layers.push_back({sum, scale});
    }
    if (basis.size() + std::ssize(layers) <= most_features)
      basis.features.insert(basis.features.end(), layers.begin(), layers.end());
  };
  const double farthest = std::ranges::max(reach);
  for (const auto& sums : {singles, pairs}) {
    for (int k = 0; std::pow(scale_ratio, k) < farthest; ++k) add_layers(sums, std::pow(scale_ratio, k));
  }
  return basis;
}

}  // namespace foster
