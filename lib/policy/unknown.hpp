#pragma once

#include <nlohmann/json.hpp>

#include "lib/policy/policy.hpp"

namespace foster {

/// Stands for a black box in a certificate: whatever is proved must hold however it acts.
class UnknownPolicy : public Policy {
 public:
  void probabilities(std::span<const Int> /*situation*/, std::span<double> /*out*/) override {
    throw InputError("the policy is not known in some state where it is needed");
  }
  void add_landmarks(std::span<const Int> /*situation*/, Landmarks& /*landmarks*/) override {}
  nlohmann::json to_json() const override { return {{"kind", "unknown"}}; }
};

}  // namespace foster
