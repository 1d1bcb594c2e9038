#pragma once

#include <functional>

#include "lib/policy/policy.hpp"

namespace foster {

using NetworkReader = std::function<PolicyPtr(const nlohmann::json&)>;

/// The inverse of Policy::to_json(). Networks are read by the caller's function, or refused without one.
/// Throws InputError, or the JSON library's errors for a malformed part.
PolicyPtr policy_from_json(const Model& model, const nlohmann::json& json, const NetworkReader& read_network = {});

}  // namespace foster
