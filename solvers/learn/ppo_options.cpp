#include "solvers/learn/ppo_options.hpp"

#include <cmath>
#include <string_view>

#include "lib/base/error.hpp"

namespace foster {
namespace {

constexpr int max_rollout = 1 << 20;
constexpr int max_width = 4096;
constexpr int max_checkpoints = 10'000;

template <class Number>
void require(bool holds, std::string_view field, Number value, std::string_view rule) {
  if (!holds) throw InputError("{} is {}, but must be {}", field, value, rule);
}

template <class Number>
void require_between(std::string_view field, Number value, Number least, Number most) {
  require(value >= least && value <= most, field, value, fmt::format("between {} and {}", least, most));
}

void require_positive(std::string_view field, double value) {
  require(value > 0 && std::isfinite(value), field, value, "positive and finite");
}

void require_nonnegative(std::string_view field, double value) {
  require(value >= 0 && std::isfinite(value), field, value, "finite and at least 0");
}

void require_decay(std::string_view field, double value) {
  require(value >= 0 && value < 1, field, value, "at least 0 and less than 1");
}

}  // namespace

void PpoOptions::validate() const {
  require(steps >= 1, "steps", steps, "at least 1");
  require_between("checkpoints", checkpoints, 0, max_checkpoints);
  require(!hidden.empty(), "the number of hidden layers", 0, "at least 1");
  for (const int width : hidden) require_between("a width in hidden", width, 1, max_width);

  require_positive("shaping.power", shaping.power);
  require_nonnegative("shaping.warmup", shaping.warmup);
  require_positive("shaping.beta", shaping.beta);
  require_nonnegative("shaping.cost_weight", shaping.cost_weight);
  require(shaping.cost_weight > 0 || shaping.potential != Potential::none, "shaping.cost_weight", shaping.cost_weight,
          "positive when there is no potential");
  require_nonnegative("shaping.potential_weight", shaping.potential_weight);
  require_positive("shaping.scale", shaping.scale);

  require_between("rollout", rollout, 2, max_rollout);
  require(minibatch >= 2 && minibatch <= rollout, "minibatch", minibatch,
          fmt::format("between 2 and the rollout, {}", rollout));
  require(epochs >= 1, "epochs", epochs, "at least 1");
  require_between("gae_lambda", gae_lambda, 0.0, 1.0);
  require_positive("clip", clip);
  require_nonnegative("value_weight", value_weight);
  require_positive("gradient_norm", gradient_norm);

  require_positive("adam.learning_rate", adam.learning_rate);
  require_decay("adam.beta1", adam.beta1);
  require_decay("adam.beta2", adam.beta2);
  require_between("adam.epsilon", adam.epsilon, 1e-12, 1.0);
}

}  // namespace foster
