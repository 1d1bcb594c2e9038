#pragma once

#include "lib/model/model.hpp"

namespace foster {

/// `maxweight` and `greedy` work out their scores from rounded laws, which have the true means and no more. This says
/// whether the means are all that reaches the score: that of `greedy` if `of_cost`, or else that of `maxweight`.
bool has_exact_scores(const Model& model, bool of_cost);

}  // namespace foster
