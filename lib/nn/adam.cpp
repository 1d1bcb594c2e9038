#include "lib/nn/adam.hpp"

#include <cmath>

#include "lib/nn/kernels.hpp"

namespace foster {

Adam::Adam(const Network& network, const AdamOptions& options)
    : options_(options), mean_(network.gradient().size()), mean_square_(network.gradient().size()) {}

void Adam::step(Network& network, double gradient_scale) {
  // The corrections m / (1 - beta1^t) and v / (1 - beta2^t) fold into the rate and epsilon.
  const auto t = double(++steps_);
  const double root = std::sqrt(1 - std::pow(options_.beta2, t));
  const kernels::AdamStep update{.gradient_scale = float(gradient_scale),
                                 .beta1 = float(options_.beta1),
                                 .beta2 = float(options_.beta2),
                                 .rate = float(options_.learning_rate * root / (1 - std::pow(options_.beta1, t))),
                                 .epsilon = float(options_.epsilon * root)};
  kernels::adam(update, network.gradient(), mean_.data(), mean_square_.data(), network.parameters().data());
}

double clipping_scale(std::initializer_list<const Network*> networks, double max_norm) {
  double squares = 0;
  for (const Network* network : networks) squares += kernels::squared_norm(network->gradient());
  const double norm = std::sqrt(squares);
  if (!std::isfinite(norm)) return 0;
  return norm > max_norm ? max_norm / norm : 1;
}

}  // namespace foster
