#include "lib/learned/network_policy.hpp"

#include <nlohmann/json.hpp>

namespace foster {

Actor fitted(const Model& model, Actor actor) {
  if (actor.network().inputs() != model.situation_size() || actor.network().outputs() != model.action_count())
    throw InputError("the network does not fit the model");
  return actor;
}

void NetworkPolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  inputs_.assign(situation.begin(), situation.end());
  actor_.probabilities(inputs_, mask_.at(situation), out);
}

nlohmann::json NetworkPolicy::to_json() const { return {{"kind", "network"}, {"actor", actor_.to_json()}}; }

}  // namespace foster
