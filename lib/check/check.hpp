#pragma once

#include "lib/base/budget.hpp"
#include "lib/check/certificate.hpp"
#include "lib/check/lattice.hpp"

namespace foster {

/// Everything that a certificate's argument proves, worked out from the model's text alone. Nothing else in foster
/// grants `certified`, `unstable` or `refuted`. `proofs` may stand in for the certificate's own.
///
/// Throws Rejected if a step fails, and OutOfBudget.
Conclusion conclude(const Certificate& certificate, const Budget& budget = {}, ProofSource proofs = {});

/// Throws Rejected unless the argument proves all that the certificate claims, and it claims something.
void check_certificate(const Certificate& certificate, const Budget& budget = {});

}  // namespace foster
