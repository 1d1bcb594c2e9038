// Proofs that a cost is infinite, and bounds on how fast it grows.
#include "lib/check/argument.hpp"

namespace foster {
namespace {

Piecewise minus_square(Piecewise sum, const Piecewise& f) {
  for (std::size_t k = 0; k < f.size(); ++k) sum[k] -= f[k] * f[k];
  return sum;
}

/// If f has drift >= delta, and f <= c + drift of H + constant for some H bounded above, then the cost paid by time t
/// is at least delta t^2 / 2 - O(t).
Rational least_growth(Argument& argument, Lattice& lattice) {
  const Conduct conduct = argument.conduct();
  const Piecewise& f = argument.function("escape", lattice.domain());
  const Piecewise& helper = argument.function("escape helper", lattice.domain());
  const Rational& delta = argument.constant("escape");
  require(delta.sign() > 0, "the drift is not positive");
  lattice.check("escape", {.conduct = conduct, .drifting = f, .constant = -delta});
  lattice.check(
      "escape helper is bounded above",
      {.conduct = conduct, .standing = scaled(helper, -1), .constant = argument.constant("escape helper ceiling")});
  lattice.check("escape costs", {.conduct = conduct,
                                 .cost_weight = 1,
                                 .drifting = helper,
                                 .standing = scaled(f, -1),
                                 .constant = argument.constant("escape costs")});
  return delta;
}

/// If V >= f^2 - constant has drift <= 2 gamma f + constant, then E f <= gamma t + o(t). If also
/// c + drift of G <= kappa f + constant for some G bounded below, the cost paid is at most kappa gamma t^2 / 2 +
/// o(t^2).
Rational most_growth(Argument& argument) {
  const Conduct conduct = argument.conduct();
  const Domain& domain = argument.certificate.domain;
  const Piecewise& f = argument.function("escape", domain);
  const Piecewise& square = argument.function("square", domain);
  const Piecewise& rest = argument.function("rest", domain);
  const Rational& gamma = argument.constant("square rate");
  const Rational& kappa = argument.constant("rest share");
  require(gamma.sign() >= 0 && kappa.sign() >= 0, "a rate of growth is negative");
  Lattice& lattice = argument.lattice;
  lattice.check(
      "square is above",
      {.conduct = conduct, .standing = minus_square(square, f), .constant = argument.constant("square floor")});
  lattice.check("square", {.conduct = conduct,
                           .drifting = scaled(square, -1),
                           .standing = scaled(f, 2 * gamma),
                           .constant = argument.constant("square")});
  lattice.check("rest is bounded below",
                {.conduct = conduct, .standing = rest, .constant = argument.constant("rest floor")});
  lattice.check("rest", {.conduct = conduct,
                         .cost_weight = -1,
                         .drifting = scaled(rest, -1),
                         .standing = scaled(f, kappa),
                         .constant = argument.constant("rest")});
  return kappa * gamma;
}

/// A polynomial with drift >= delta > 0 rules out every stationary regime of finite cost.
void check_no_stationary_regime(Argument& argument, Lattice& lattice, const Regularity& regularity) {
  const Piecewise& h = argument.function("spread", lattice.domain());
  require(argument.constant("spread").sign() > 0, "the drift is not positive");
  check_drift_averages_to_zero(argument, lattice, regularity, h);
  lattice.check("spread", {.conduct = argument.conduct(), .drifting = h, .constant = -argument.constant("spread")});
}

}  // namespace

Conclusion conclude_unstable(Argument& argument) {
  const Certificate& certificate = argument.certificate;
  const Conduct conduct = argument.conduct();
  const Regularity regularity = argument.close_domain(conduct);
  const bool is_linear = certificate.functions.contains("escape");
  Conclusion result{.infinite = true};
  if (certificate.trap.pieces.empty()) {
    if (!is_linear) check_no_stationary_regime(argument, argument.lattice, regularity);
    if (is_linear) result.growth.lower = Interval(least_growth(argument, argument.lattice)).lower;
    if (certificate.functions.contains("square")) result.growth.upper = Interval(most_growth(argument)).upper;
    return result;
  }

  // The cost is infinite from a state that one policy reaches, and bounded below everywhere else.
  require(conduct.is_one_policy() || argument.model.action_count() == 1,
          "a path proves nothing for a policy that may avoid it");
  argument.lattice.check("the cost is bounded below",
                         {.conduct = conduct, .cost_weight = 1, .constant = argument.constant("least cost")});
  require(!certificate.path.empty() && certificate.path.front() == argument.model.start(),
          "the path does not begin at the start");
  argument.check_path(certificate.path);
  Lattice trap(argument.mixer, certificate.trap, argument.proofs, "trap: ");
  require(certificate.trap.pieces.contains(certificate.trap.grid.piece_at(certificate.path.back())),
          "the path misses the trap");
  const Regularity in_trap = trap.check_closed(conduct, argument.jump());
  if (is_linear) {
    least_growth(argument, trap);
  } else {
    check_no_stationary_regime(argument, trap, in_trap);
  }
  return result;
}

}  // namespace foster
