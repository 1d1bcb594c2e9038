#include "lib/learned/lookahead.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "lib/base/error.hpp"

namespace foster {

std::int64_t whole_input(double value) {
  if (!(std::abs(value) < 0x1p53) || double(std::int64_t(value)) != value)
    throw InputError("auto needs observations that are whole numbers, not {}", value);
  return std::int64_t(value);
}

std::vector<double> Lookahead::squared_norm() const {
  std::vector<double> squares(basis.products());
  for (int k = 1; k < basis.size(); ++k) {
    const auto& [parts, scale] = basis.features[k - 1];
    squares[Basis::product(k, k)] = double(scale == 0 && std::ranges::count(x, parts[0] / 2) > 0);
  }
  return squares;
}

std::int64_t Lookahead::norm(std::span<const std::int64_t> state) const {
  std::int64_t sum = 0;
  for (const int i : x) sum += std::abs(state[i]);
  return sum;
}

const Basis::Values& Lookahead::look_from(std::span<const std::int64_t> state) {
  ++looks_;
  scores_.resize(moments.size());
  prices_.resize(basis.products());
  basis.evaluate(state, values_);
  if (norm(state) <= radius) {
    basis.prices(values_, weights, prices_);
  } else {
    basis.prices(values_, squared_norm(), prices_);
  }
  return values_;
}

double Lookahead::score(int context) {
  auto& [look, value] = scores_[context];
  if (look != looks_) value = std::transform_reduce(prices_.begin(), prices_.end(), moments[context].begin(), 0.0);
  look = looks_;
  return value;
}

int Lookahead::best_action(std::span<const std::int64_t> situation, std::span<const std::uint8_t> allowed) {
  int best = -1;
  double least = 0;
  for (int action = 0; action < std::ssize(allowed); ++action) {
    if (allowed[action] == 0) continue;
    const double value = score(contexts.of(situation, action));
    if (best >= 0 && !(value < least)) continue;
    best = action;
    least = value;
  }
  return best;
}

void Lookahead::probabilities(std::span<const double> observation, std::span<const std::uint8_t> allowed,
                              std::span<double> out) {
  std::vector<std::int64_t> situation;
  std::ranges::transform(observation, std::back_inserter(situation), whole_input);
  look_from(situation);
  const int action = best_action(situation, allowed);
  if (action < 0) throw InputError("no action is allowed");
  std::ranges::fill(out, 0);
  out[action] = 1;
}

nlohmann::json Lookahead::to_json() const {
  nlohmann::json json{
      {"moments", moments}, {"weights", weights}, {"radius", radius}, {"features", nlohmann::json::array()}};
  for (const auto& [input, limit, next] : contexts.nodes) json["nodes"].push_back({input, limit, next});
  for (const auto& [parts, scale] : basis.features) json["features"].push_back({{"parts", parts}, {"scale", scale}});
  return json;
}

Lookahead Lookahead::from_json(const nlohmann::json& json, const Environment::Shape& shape) {
  Lookahead rule;
  json.at("moments").get_to(rule.moments);
  json.at("weights").get_to(rule.weights);
  rule.radius = json.at("radius");
  rule.x = shape.x;
  std::vector<Contexts::Node>& nodes = rule.contexts.nodes;
  const auto index = [](const nlohmann::json& number) { return int(std::clamp<std::int64_t>(number, -1, INT_MAX)); };
  for (const nlohmann::json& node : json.at("nodes"))
    nodes.push_back({index(node.at(0)), node.at(1), index(node.at(2))});
  for (const nlohmann::json& feature : json.at("features"))
    rule.basis.features.push_back({feature.at("parts"), feature.at("scale")});

  const auto within = [](std::int64_t value, std::int64_t first, std::int64_t end) {
    return first <= value && value < end;
  };
  const auto has_each_product = [&](const std::vector<double>& list) {
    return std::ssize(list) == rule.basis.products();
  };
  bool is_sound = rule.basis.features.size() < 10'000 && std::ssize(nodes) >= shape.actions &&
                  has_each_product(rule.weights) && std::ranges::all_of(rule.moments, has_each_product);
  for (int k = 0; k < std::ssize(nodes); ++k) {
    is_sound &= nodes[k].input < 0
                    ? within(nodes[k].next, 0, std::ssize(rule.moments))
                    : nodes[k].input < shape.inputs && within(nodes[k].next, k + 1, std::ssize(nodes) - 1);
  }
  for (const auto& [parts, scale] : rule.basis.features) {
    is_sound &= !parts.empty() && scale >= 0 &&
                std::ranges::all_of(parts, [&](int part) { return within(part, 0, 2 * shape.state_inputs); });
  }
  if (!is_sound) throw InputError("the parts of its lookahead rule do not fit together");
  return rule;
}

}  // namespace foster
