#include "lib/nn/actor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "lib/base/error.hpp"

namespace foster {
namespace {

const std::array<std::string, 5>& transform_names() {
  static const std::array<std::string, 5> names = {"identity", "sigmoid", "symsqrt", "symlog", "tanh"};
  return names;
}

/// Far beyond where tanh saturates, and small enough that a layer's sums stay finite in floats.
constexpr double largest_input = 1e18;

}  // namespace

double transformed(Transform transform, double x) {
  switch (transform) {
    case Transform::identity:
      break;
    case Transform::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Transform::symsqrt:
      return std::copysign(std::sqrt(std::abs(x) + 1) - 1, x);
    case Transform::tanh:
      return std::tanh(x);
    case Transform::symlog:
      return std::copysign(std::log1p(std::abs(x)), x);
  }
  return x;
}

std::string_view transform_name(Transform transform) { return transform_names().at(std::size_t(transform)); }

Transform parse_transform(std::string_view name) {
  const auto& names = transform_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError("unknown transform '{}'{}", name, suggest(name, names));
  return Transform(found - names.begin());
}

void masked_softmax(std::span<const float> logits, std::span<const std::uint8_t> allowed, std::span<double> out) {
  constexpr float none = -std::numeric_limits<float>::infinity();
  float largest = none;
  for (std::size_t a = 0; a < out.size(); ++a) largest = std::max(largest, allowed[a] ? logits[a] : none);
  if (largest == none) throw InputError("no action is allowed, or the network gives none a finite score");
  double total = 0;
  for (std::size_t a = 0; a < out.size(); ++a) total += out[a] = allowed[a] ? std::exp(logits[a] - largest) : 0;
  for (double& probability : out) probability /= total;
}

Actor::Actor(Network network, Transform transform, int state_inputs)
    : network_(std::move(network)), transform_(transform), state_inputs_(state_inputs), input_(1, network_.inputs()) {
  if (state_inputs < 0 || state_inputs > network_.inputs()) {
    throw InputError("state_inputs is {}, but the network has {} inputs", state_inputs, network_.inputs());
  }
}

void Actor::standardise(std::vector<Standard> standards) {
  if (std::ssize(standards) != network_.inputs() ||
      !std::ranges::all_of(standards, [](const Standard& s) { return s[1] > 0; }))
    throw InputError("each of the network's {} inputs needs a mean and a positive deviation", network_.inputs());
  standards_ = std::move(standards);
}

void Actor::encode(std::span<const double> observation, std::span<float> input) const {
  if (std::ssize(observation) != network_.inputs()) {
    throw InputError("the network takes {} inputs, but the observation has {}", network_.inputs(), observation.size());
  }
  for (int i = 0; i < network_.inputs(); ++i) {
    double value = transformed_input(i, observation[i]);
    if (!standards_.empty()) value = std::clamp((value - standards_[i][0]) / standards_[i][1], -10.0, 10.0);
    input[i] = float(std::clamp(value, -largest_input, largest_input));
  }
}

void Actor::probabilities(std::span<const double> observation, std::span<const std::uint8_t> allowed,
                          std::span<double> out) {
  for (const std::ptrdiff_t actions : {std::ssize(allowed), std::ssize(out)}) {
    if (actions != network_.outputs()) {
      throw InputError("the network chooses among {} actions, not {}", network_.outputs(), actions);
    }
  }
  masked_softmax(outputs(observation), allowed, out);
}

std::span<const float> Actor::outputs(std::span<const double> observation) {
  encode(observation, input_[0]);
  return network_.forward(input_)[0];
}

}  // namespace foster
