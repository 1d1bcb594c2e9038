#pragma once

#include <optional>

#include "lib/learned/features.hpp"
#include "lib/model/action_mask.hpp"
#include "lib/nn/actor.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

/// factor (1 + the sum of |x_i|^power); with a power of 0, the factor alone.
struct StateScale {
  int power = 2;
  double factor = 1;

  double at(std::span<const int> x_slots, std::span<const Int> state) const;
};

/// Turns the first policy's probabilities into those in proportion to  (0.9 first + 0.1 uniform) exp(logit),  where the
/// logit is minus infinity for an action that is not allowed.
void tilt(std::span<double> probabilities, std::span<const double> logits);

/// A first policy, tilted by logits of  scores / scale.  The scores are linear in polynomial features, or a network's
/// outputs times 1 + |x|_2^2, so the policy needs no table.
class SoftmaxPolicy : public Policy {
 public:
  /// Its scores start at 0.
  SoftmaxPolicy(const Model& model, PolicyPtr first, StateScale scale);
  /// Reads what to_json() wrote, but for the first policy.
  SoftmaxPolicy(const Model& model, PolicyPtr first, const nlohmann::json& json);

  /// As Features::combine() takes them.
  void set_weights(std::vector<double> weights);
  void set_network(Actor actor, double factor);

  void probabilities(std::span<const Int> situation, std::span<double> out) override;
  void add_landmarks(std::span<const Int> situation, Landmarks& landmarks) override {
    first_->add_landmarks(situation, landmarks);
  }
  void anticipate(const StateSpace& states) override { first_->anticipate(states); }
  nlohmann::json to_json() const override;

 private:
  const Model& model_;
  std::vector<int> x_slots_;
  PolicyPtr first_;
  StateScale scale_;
  ActionMask mask_;
  std::optional<Features> features_;
  std::vector<double> weights_;
  std::optional<Actor> actor_;
  double network_factor_ = 0;

  std::vector<double> logits_, inputs_;
};

}  // namespace foster
