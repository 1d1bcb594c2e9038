#include "lib/learned/lookahead_policy.hpp"

#include <nlohmann/json.hpp>

#include "lib/sim/model_environment.hpp"

namespace foster {

LookaheadPolicy::LookaheadPolicy(const Model& model, const nlohmann::json& part)
    : LookaheadPolicy(model, Lookahead::from_json(part.at("rule"), shape_of(model))) {}

void LookaheadPolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  const auto choose = [&](std::span<int> choice) {
    const std::span<const Int> state = situation.first(state_.size());
    if (!std::exchange(has_looked_, true) || !std::ranges::equal(state, state_)) {
      std::ranges::copy(state, state_.begin());
      rule_.look_from(state);
    }
    choice[0] = rule_.best_action(situation, mask_.at(situation));
  };
  std::ranges::fill(out, 0);
  out[choices_.at(situation, choose)[0]] = 1;
}

nlohmann::json LookaheadPolicy::to_json() const { return {{"kind", "lookahead"}, {"rule", rule_.to_json()}}; }

}  // namespace foster
