#pragma once

#include <functional>
#include <set>

#include "lib/policy/policy.hpp"

namespace foster {

/// The keys of a saved policy under which every number is whole.
inline const std::set<std::string> whole_policy_fields{"runs",   "observations", "states",       "nodes", "parts",
                                                       "radius", "power",        "state_inputs", "box",   "actions"};

/// The policy with each black box in it, at any depth, replaced by one that may do anything.
nlohmann::json without_black_boxes(nlohmann::json policy);

/// Marks each `greedy` in a policy of version 1, so that it acts as it did when it was saved.
void migrate_policy_from_version_1(nlohmann::json& policy);

/// Reads a black box, given the policy `first` within it, if it has one.
using BlackBoxReader = std::function<PolicyPtr(const nlohmann::json&, PolicyPtr first)>;

/// The inverse of Policy::to_json(). Black boxes are read by the caller's function, or refused without one.
/// Throws InputError, or the JSON library's errors for a malformed part.
PolicyPtr policy_from_json(const Model& model, const nlohmann::json& json, const BlackBoxReader& read_black_box = {});

}  // namespace foster
