#pragma once

#include "lib/learned/lookahead.hpp"
#include "lib/model/action_mask.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

/// What `auto` learned, as a policy. To a proof it is a black box.
class LookaheadPolicy : public Policy {
 public:
  LookaheadPolicy(const Model& model, Lookahead rule)
      : rule_(std::move(rule)), mask_(model), choices_(model.situation_size(), 1), state_(model.state_size()) {}
  /// The inverse of to_json().
  LookaheadPolicy(const Model& model, const nlohmann::json& part);

  void probabilities(std::span<const Int> situation, std::span<double> out) override;
  void add_landmarks(std::span<const Int> /*situation*/, Landmarks& /*landmarks*/) override {}
  nlohmann::json to_json() const override;

 private:
  Lookahead rule_;
  ActionMask mask_;
  Memo<int> choices_;
  Point state_;  // that the rule last looked from
  bool has_looked_ = false;
};

}  // namespace foster
