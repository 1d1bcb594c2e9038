#pragma once

#include <nlohmann/json_fwd.hpp>

#include "lib/model/model.hpp"

namespace foster {

/// Throws Rejected if a well-formed policy names `maxweight` or `greedy`, and its scores are not exact. Rounding could
/// then change an action, and the proof would be for another policy. The rule beyond a table is exempt, since a saved
/// policy is whatever foster runs. So are the scores of a rule that a table closed by itself asks in every state.
void require_exact_scores(const Model& model, const nlohmann::json& policy, bool is_asked_everywhere);

}  // namespace foster
