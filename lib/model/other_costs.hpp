#pragma once

#include <string>

#include "lib/model/model.hpp"

namespace foster {

/// The same dynamics, paying only this expression. `origin` names it in messages.
Model with_only_cost(Model model, const std::string& cost, const std::string& origin = "a moment");

/// The sum over the variables of x, with each name between `before` and `after`.
std::string sum_over_x(const Model& model, const char* before, const char* after);

/// A model in discrete time whose slots also pay l(s') - l(s), for an expression l of its state. Its text does not
/// say so, and no certificate can be about it.
Model with_potential(Model model, const Expression& potential);

}  // namespace foster
