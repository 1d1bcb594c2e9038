#pragma once

#include "solvers/certify/program.hpp"
#include "solvers/certify/question.hpp"

namespace foster {

/// Bounds on the cost with no box, from polynomial functions whose coefficients a linear program optimises. They meet
/// where the relative value function is itself such a polynomial. Throws Rejected if neither bound is found.
Certificate polynomial_bounds(Question& question);

/// Adds to a certificate the constants of  c >= slope |x|_1^power - floor.  False if there are none.
bool add_cost_growth(Question& question, Lattice& lattice, int power, Certificate& certificate);

}  // namespace foster
