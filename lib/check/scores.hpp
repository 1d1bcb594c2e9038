#pragma once

#include <nlohmann/json_fwd.hpp>

#include "lib/model/model.hpp"

namespace foster {

/// `maxweight` and `greedy` work out their scores from rounded laws, which have the true means and no more. A rounded
/// probability could break a tie, and the proof would then be for another policy.
///
/// Throws Rejected if a well-formed policy names one of them, and a rounded draw may reach the score through more than
/// its mean. The rule beyond a table is exempt, since a saved policy is whatever foster runs.
void require_exact_scores(const Model& model, const nlohmann::json& policy);

}  // namespace foster
