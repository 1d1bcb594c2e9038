#pragma once

#include <string>

#include "lib/policy/policy.hpp"

namespace foster {

/// The text of policy.json, which docs/formats.md describes.
std::string save_policy(const Model& model, const Policy& policy);

/// Reads that text for any model with the same variables and actions. Throws InputError otherwise.
PolicyPtr load_policy(const Model& model, const Source& source);

}  // namespace foster
