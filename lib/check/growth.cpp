#include "lib/check/growth.hpp"

#include "lib/check/domain.hpp"

namespace foster {
namespace {

/// What a jump does with the variables that are unbounded on a cell.
struct Carrying {
  bool shifts = true;      // it only adds to them
  bool keeps_mass = true;  // none is multiplied or copied
  bool resets = true;      // none is carried over

  Carrying(const Jump& jump, std::span<const Range> box, int size) {
    for (int from = 0; from < size; ++from) {
      if (box[from].is_bounded()) continue;
      Int carried = 0;
      for (int to = 0; to < size; ++to) {
        carried += std::abs(jump.slope(to, from));
        shifts &= jump.slope(to, from) == (to == from ? 1 : 0);
      }
      keeps_mass &= carried <= 1;
      resets &= carried == 0;
    }
  }
};

/// The most that a shift adds to |x|_1.
Int rise(const Model& model, const Jump& shift) {
  Int sum = 0;
  for (const int i : model.x_slots())
    sum += model.state[i].range.min >= 0 ? shift.offset()[i] : std::abs(shift.offset()[i]);
  return sum;
}

}  // namespace

int degree_in_large(const Polynomial& p, std::span<const Range> box, int variables) {
  int degree = 0;
  for (const Polynomial::Term& term : p.terms()) {
    int large = 0;
    for (int k = 0; k < term.monomial.degree(); ++k) {
      large += term.monomial[k] < variables && !box[term.monomial[k]].is_bounded() ? 1 : 0;
    }
    degree = std::max(degree, large);
  }
  return degree;
}

/// With R = 1 + |x|_1, each tame jump adds at most C R^m to the drift of R^m, and so do the fast shifts together if
/// they bring more in than they take out, by a share, up to C R.
std::optional<Polynomial> Regularity::observe(const Model& model, Probe& probe, const Mixture& mixture) {
  const std::span<const Range> box = probe.region().box();
  const Rational outward_share = Rational(1001) / 1000;
  Polynomial inflow;
  bool leads_outward = false;
  for (const auto& [move, share] : mixture.parts) {
    for (const auto& [jump, weight, is_signed] : move->transitions) {
      if (is_signed || (!model.continuous && jump->is_shift())) continue;
      const int degree = model.continuous ? degree_in_large(polynomial_of(weight), box, model.state_size()) : 0;
      // A shift may be fast at another corner, and only the inequalities of all corners add up to the true one.
      leads_outward |= mixture.is_corner && model.continuous && jump->is_shift() && rise(model, *jump) > 0;
      if (degree == 0 && jump->is_shift()) continue;
      const Carrying carrying(*jump, box, model.state_size());
      bounded &= degree == 0 && carrying.shifts;
      if (degree == 0 || (degree == 1 && carrying.keeps_mass) || carrying.resets) continue;
      tame &= jump->is_shift();
      const Int added = rise(model, *jump);
      leads_outward |= added > 0;
      inflow -= (share * weight.polynomial()).scaled(added > 0 ? outward_share * added : added);
    }
  }
  if (!leads_outward) return std::nullopt;
  return inflow + (mixture.total * (norm_of_x(model, probe) + Polynomial(1))).scaled(Rational(2).pow(100));
}

}  // namespace foster
