#pragma once

#include "solvers/linear/long_digits.hpp"

namespace foster {

/// A function whose drift is not negative under any choice of rows, and that is nearly the greatest such below `gains`.
/// Leaks are ignored.
///
/// It must be exactly constant on each end component, a set in which some policy stays and visits all. Elsewhere every
/// policy leaves, so it can be given a drift that is positive by more than its rounding.
std::vector<mpf_class> rising_gains(const EndingProblem& problem, const std::vector<mpf_class>& gains, double max_work,
                                    const Budget& budget);

}  // namespace foster
