#pragma once

#include <cstdint>
#include <initializer_list>

#include "lib/nn/network.hpp"

namespace foster {

struct AdamOptions {
  double learning_rate = 3e-4;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-5;
};

/// Adam for one network: parameter -= learning_rate m / (sqrt(v) + epsilon), where m and v are the running means of
/// the gradient and of its square, corrected for starting at zero (Kingma and Ba, 2015).
class Adam {
 public:
  Adam(const Network& network, const AdamOptions& options);

  /// One step down `gradient_scale` times the network's gradient.
  void step(Network& network, double gradient_scale = 1);

  /// The running means, without loss.
  nlohmann::json to_json() const;
  void read(const nlohmann::json& json);

 private:
  AdamOptions options_;
  std::int64_t steps_ = 0;
  AlignedFloats mean_;
  AlignedFloats mean_square_;
};

/// The factor, at most 1, that brings the Euclidean norm of the networks' gradients together within `max_norm`.
/// Zero if that norm is not finite, when no step should be taken.
double clipping_scale(std::initializer_list<const Network*> networks, double max_norm);

}  // namespace foster
