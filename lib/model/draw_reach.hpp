#pragma once

#include <optional>
#include <vector>
#include "lib/model/model.hpp"

namespace foster {

/// `maxweight` and `greedy` work out their scores from rounded laws, which have the true means and no more. This says
/// whether the means are all that reaches the score: that of `greedy` if `of_cost`, or else that of `maxweight`.
bool has_exact_scores(const Model& model, bool of_cost);

/// Whether the law of some draw reads an unbounded variable.
bool may_have_open_laws(const Model& model);

/// What a draw goes on to affect within its step.
struct DrawEffects {
  std::vector<bool> events;  // its own, and those whose laws read what it changed
  std::vector<bool> slots;
};

/// Empty unless the state, the prices of events and the means of later draws stay affine in the draw of this event, and
/// nothing else depends on it. The mean of a polynomial at the end of the step then needs only the draw's moments.
std::optional<DrawEffects> affine_effects(const Model& model, std::size_t event);

}  // namespace foster
