// A Lyapunov function's drift over the whole lattice: that it falls linearly, or that along a ray it does not.
#include <algorithm>

#include "lib/cells/symbolic.hpp"
#include "lib/check/argument.hpp"

namespace foster {

Condition drift_condition(const Model& model, const Domain& domain, const Expression& lyapunov, Conduct conduct) {
  // A function with no branch is one polynomial, whose drift needs only the moments of the jumps.
  const std::optional<Formula> whole = if_branchless(model, Arithmetic::exact, [&](Probe& anywhere) {
    return Symbolic(model, anywhere, 0).value(lyapunov, identity_state(model));
  });
  if (!whole) return {.conduct = std::move(conduct), .minus_drifting = lyapunov};
  return {.conduct = std::move(conduct), .drifting = Piecewise(domain.pieces.size(), -polynomial_of(*whole))};
}

Conclusion conclude_drift(Argument& argument) {
  require(argument.lyapunov.has_value(), "there is no Lyapunov function");
  const Rational& epsilon = argument.constant("epsilon");
  require(epsilon.sign() > 0, "epsilon is not positive");
  argument.close_domain(argument.conduct());
  Condition condition =
      drift_condition(argument.model, argument.certificate.domain, *argument.lyapunov, argument.conduct());
  condition.norm_weight = -epsilon;
  condition.constant = argument.constant("constant");
  argument.lattice.check("drift", condition);
  return {.epsilon = epsilon, .constant = condition.constant};
}

/// The path reaches a state, and the stride leads from each state of a ray to the next, so all are reachable. No
/// epsilon works if the drift along the ray is bounded below while |x|_1 grows.
Conclusion conclude_no_drift(Argument& argument) {
  const Certificate& certificate = argument.certificate;
  const Model& model = argument.model;
  const Conduct conduct = argument.conduct();
  require(argument.lyapunov.has_value(), "there is no Lyapunov function");
  require(conduct.is_one_policy() ||
              (!argument.policy && conduct.exempt.empty() && bool(conduct.fallback) == bool(argument.threshold)),
          "a witness needs a policy that is known exactly");
  require(!certificate.path.empty() && certificate.path.front() == model.start(),
          "the path does not begin at the start");
  require(certificate.stride.size() > 1 && certificate.stride.front() == certificate.path.back(),
          "the stride does not go on from the path");
  argument.check_path(certificate.path);
  argument.check_path(certificate.stride);
  const Point& origin = certificate.stride.front();
  Point direction = certificate.stride.back();
  for (std::size_t i = 0; i < direction.size(); ++i) direction[i] -= origin[i];
  require(!model.is_finite() && std::ranges::any_of(model.x_slots(), [&](int i) { return direction[i] != 0; }),
          "the ray does not leave");
  argument.check_path(certificate.stride, direction);

  Probe probe(Region(model), AlongRay{origin, direction});
  const auto along = [&](const Polynomial& p) {
    return p.evaluate<Polynomial>([&](int i) { return Polynomial(origin[i]) + Polynomial(Monomial(0), direction[i]); });
  };
  const Domain everything = Domain::everything(model);
  Lattice lattice(argument.mixer, everything, argument.proofs);
  const Condition condition = drift_condition(model, everything, *argument.lyapunov, conduct);
  Lattice::Drifts known;
  bool found = false;
  for (const Mixture& mixture : argument.mixer.mixtures(probe, conduct)) {
    require(mixture.attainable, "the observations leave too many choices for a witness against all policies");
    // Minus the drift is fall / total, which grows without bound only if `fall` has the higher degree and rises.
    const Polynomial fall = along(lattice.left_side(condition, known, probe, 0, mixture));
    found |= fall.degree() <= along(mixture.total).degree() || fall.terms().back().coefficient.sign() < 0;
  }
  require(found, "the drift falls along the ray");
  require(argument.mixer.moves().rounded_laws().empty(), "a witness needs exact draws");
  return {.drift_refuted = true};
}

}  // namespace foster
