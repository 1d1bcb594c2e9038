#pragma once

#include "lib/base/random.hpp"
#include "solvers/learn/auto/step_laws.hpp"

namespace foster {

/// Each part of the state that was ever positive, and boundary layers on the scales that the trajectory has covered.
Basis choose_basis(const Experience& experience);

/// Gives the rule the weights of a V that nearly solves  least over actions of (cost + drift of V) = gain,  under its
/// learned laws and at a sample of the states met. This is policy iteration from MaxWeight and from the rule's own V,
/// with each policy evaluated by least squares. The result of least residual is kept. If MaxWeight is not
/// stable, V is discounted.
void fit_values(const Experience& experience, const StepLaws& laws, bool maxweight_is_stable, Lookahead& rule,
                Random& random);

}  // namespace foster
