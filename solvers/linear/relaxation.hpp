#pragma once

#include <optional>

#include "lib/base/budget.hpp"
#include "solvers/linear/chain.hpp"

namespace foster {

/// The inverse of the spectral gap: the least real part among the nonzero eigenvalues of -Q on the chain's closed
/// class. In slots that is 1 - Re(lambda_2) of P, which is positive for a periodic chain too.
///
/// Gives:  nothing if the start reaches several closed classes, or the eigenvalues do not converge; 0 for one state.
/// Throws: OutOfBudget if elimination takes over `max_work` multiply-adds.
/// Method: Arnoldi on the inverse of -Q, scaled by the root of the stationary law. Unscaled, a chain with strong
///         drift is so far from normal that rounding moves its eigenvalues by more than the gap. Unless
///         the chain is reversible, a Cayley transform then looks for slow modes that turn fast.
std::optional<double> relaxation_time(const Chain& chain, StateIndex start, double max_work, const Budget& budget);

}  // namespace foster
