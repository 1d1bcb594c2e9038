#pragma once

#include <string>

#include "lib/policy/policy.hpp"

namespace foster {

/// The text of policy.json, which docs/formats.md describes.
std::string save_policy(const Model& model, const Policy& policy);

/// Reads that text for any model with the same variables and actions. Throws InputError otherwise.
PolicyPtr load_policy(const Model& model, const Source& source);

/// The inverse of Policy::to_json(). Throws InputError, or the JSON library's errors for a malformed part.
PolicyPtr policy_from_json(const Model& model, const nlohmann::json& json);

}  // namespace foster
