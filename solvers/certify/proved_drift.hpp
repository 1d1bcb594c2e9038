#pragma once

#include "solvers/certify/question.hpp"

namespace foster {

/// A proof that a function's drift is at most -epsilon |x|_1 + constant, with the best epsilon; or that none works
/// along a reachable ray. Throws Rejected if it finds neither.
Certificate prove_drift(Question& question, const Expression& lyapunov);

}  // namespace foster
