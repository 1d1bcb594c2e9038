#pragma once

#include <vector>

#include "lib/model/action_mask.hpp"
#include "lib/nn/actor.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

/// The actor itself. Throws InputError unless it has the inputs and the actions of the model.
Actor fitted(const Model& model, Actor actor);

/// A learned network, as a policy. It is a black box: nothing is known of where it changes.
class NetworkPolicy : public Policy {
 public:
  NetworkPolicy(const Model& model, Actor actor) : actor_(fitted(model, std::move(actor))), mask_(model) {}

  void probabilities(std::span<const Int> situation, std::span<double> out) override;
  void add_landmarks(std::span<const Int> /*situation*/, Landmarks& /*landmarks*/) override {}
  nlohmann::json to_json() const override;

 private:
  Actor actor_;
  ActionMask mask_;
  std::vector<double> inputs_;
};

}  // namespace foster
