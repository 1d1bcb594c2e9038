#include "lib/check/check.hpp"

#include <algorithm>

#include "lib/check/argument.hpp"

namespace foster {
namespace {

/// Whether proved bounds are at least as tight as the claimed ones.
bool implies(const Estimate& proved, const Estimate& claimed) {
  return (!claimed.lower || (proved.lower && *proved.lower >= *claimed.lower)) &&
         (!claimed.upper || (proved.upper && *proved.upper <= *claimed.upper));
}

}  // namespace

Conclusion conclude(const Certificate& certificate, const Budget& budget, ProofSource proofs) try {
  using enum Certificate::Theorem;
  require(certificate.lyapunov.empty() || certificate.theorem == drift || certificate.theorem == no_drift,
          "it names a Lyapunov function, but its theorem is not about one");
  Argument argument(certificate, budget, std::move(proofs));
  switch (certificate.theorem) {
    case bounds:
      return conclude_bounds(argument);
    case polynomial_bounds:
      return conclude_polynomial_bounds(argument);
    case unstable:
      return conclude_unstable(argument);
    case drift:
      return conclude_drift(argument);
    default:
      return conclude_no_drift(argument);
  }
} catch (const Fault& fault) {
  throw Rejected(fmt::format("the model misbehaves in the closed set: {}", fault.what()));
} catch (const Undecidable& error) {
  throw Rejected(error.what());
} catch (const ArithmeticError& error) {
  throw Rejected(error.what());
} catch (const InputError& error) {
  throw Rejected(error.what());
}

void check_certificate(const Certificate& certificate, const Budget& budget) {
  const PulseScope scope(budget);
  const Conclusion& claimed = certificate.claimed;
  require(claimed.cost.lower || claimed.cost.upper || claimed.infinite || claimed.epsilon || claimed.drift_refuted,
          "it claims nothing");
  const Conclusion proved = conclude(certificate, budget);
  require(implies(proved.cost, claimed.cost), "the bounds that it proves on the cost are wider than those it claims");
  require(claimed.infinite == proved.infinite, "it is wrong about whether the cost is infinite");
  require(implies(proved.growth, claimed.growth),
          "the bounds that it proves on the growth are wider than those it claims");
  require(std::ranges::equal(proved.at, claimed.at, implies), "it does not prove the relative values that it claims");
  require(claimed.epsilon == proved.epsilon && claimed.constant == proved.constant &&
              claimed.drift_refuted == proved.drift_refuted,
          "it does not prove the drift that it claims");
}

}  // namespace foster
