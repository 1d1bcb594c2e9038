#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string_view>

#include "lib/nn/network.hpp"

namespace foster {

/// An increasing map that draws far states together before a network sees them.
enum class Transform {
  identity,
  sigmoid,  // 1 / (1 + exp(-x))
  symsqrt,  // sign(x) (sqrt(|x| + 1) - 1)
  symlog,   // sign(x) ln(|x| + 1)
  tanh,
};
double transformed(Transform transform, double x);
std::string_view transform_name(Transform transform);
/// Throws InputError for an unknown name.
Transform parse_transform(std::string_view name);

/// out[a] is proportional to exp(logits[a]) if a is allowed, and zero if not. Throws InputError if none is allowed.
void masked_softmax(std::span<const float> logits, std::span<const std::uint8_t> allowed, std::span<double> out);

/// A randomised policy: the softmax, over the allowed actions, of a network of the transformed observation.
/// Like its network, it serves one thread at a time.
class Actor {
 public:
  /// `transform` applies to the first `state_inputs` inputs. Throws InputError if the network has fewer.
  Actor(Network network, Transform transform, int state_inputs);

  Network& network() { return network_; }
  const Network& network() const { return network_; }

  /// A mean and a deviation.
  using Standard = std::array<double, 2>;
  /// From now on each transformed input is counted in its deviations from its mean, and clipped at 10.
  /// Throws InputError unless there is one for each input.
  void standardise(std::vector<Standard> standards);
  double transformed_input(int input, double value) const {
    return input < state_inputs_ ? transformed(transform_, value) : value;
  }
  /// The network's input for an observation.
  void encode(std::span<const double> observation, std::span<float> input) const;
  /// The network's outputs, which are the logits. Valid until the next call.
  std::span<const float> outputs(std::span<const double> observation);
  /// The probability of each action. Throws InputError if the lengths are not the network's.
  void probabilities(std::span<const double> observation, std::span<const std::uint8_t> allowed, std::span<double> out);

  /// {"transform": name, "state_inputs": count, "network": ...}, without loss.
  nlohmann::json to_json() const;
  /// Throws InputError if `json` is not of that form.
  static Actor from_json(const nlohmann::json& json);

 private:
  Network network_;
  Transform transform_;
  int state_inputs_;
  std::vector<Standard> standards_;
  Matrix input_;
};

}  // namespace foster
