#include "lib/check/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/cells/symbolic.hpp"

namespace foster {
namespace {

/// The degree in the variables that are unbounded on a cell.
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

/// A transition is tame if it adds at most a constant to |x|_1 at a rate at most linear, or if its rate is any
/// polynomial and it cannot raise a large |x|_1. Then |x|_1^m has drift at most C (1 + |x|_1^m) for every m.
void observe(const Model& model, std::span<const Range> box, const Move::Transition& transition,
             Lattice::Regularity& seen) {
  const int size = model.state_size();
  const Formula& weight = transition.weight;
  const int rate_degree =
      !model.continuous || weight.is_constant() ? 0 : degree_in_large(polynomial_of(weight), box, size);
  if (rate_degree == 0 && transition.jump->is_shift()) return;

  bool keeps_mass = true;  // no large variable is multiplied or copied
  bool resets = true;      // no large variable is carried over
  bool inward = transition.jump->is_shift();
  for (int from = 0; from < size; ++from) {
    if (box[from].is_bounded()) continue;
    Int carried = 0;
    for (int to = 0; to < size; ++to) {
      const Int slope = transition.jump->slope(to, from);
      carried += std::abs(slope);
      seen.bounded &= slope == (to == from ? 1 : 0);
    }
    keeps_mass &= carried <= 1;
    resets &= carried == 0;
  }
  for (const int i : model.x_slots()) {
    const Int offset = transition.jump->offset()[i];
    inward &= offset == 0 || (offset < 0 && model.state[i].range.min >= 0);
  }
  seen.bounded &= rate_degree == 0;
  seen.tame &= !model.continuous || (keeps_mass && (rate_degree <= 1 || resets || inward));
}

}  // namespace

Lattice::Lattice(Mixer& mixer, const Domain& domain, ProofSource proofs, std::string prefix)
    : mixer_(mixer),
      model_(mixer.model()),
      domain_(domain),
      proofs_(std::move(proofs)),
      prefix_(std::move(prefix)),
      flows_(domain) {
  domain.grid.validate(model_);
  for (const auto& [piece, position] : domain.pieces) domain.grid.box(model_, piece);
}

std::vector<int> Lattice::cases(const Conduct& conduct) const {
  if (conduct.rule || conduct.fallback || !model_.observations.empty()) return {together};
  std::vector<int> actions(model_.action_count());
  std::iota(actions.begin(), actions.end(), 0);
  return actions;
}

Lattice::Cell Lattice::cell(Probe& probe, Mixer& mixer, const Conduct& conduct, const Box& outside, int action) const {
  mixer.moves().budget().check_time();
  const auto piece = domain_.pieces.find(domain_.grid.piece_of(probe));
  if (piece == domain_.pieces.end() || (!outside.empty() && !is_outside(probe, outside))) return {};
  return {piece->second, action == together ? mixer.mixtures(probe, conduct) : mixer.mixtures(probe, action)};
}

void Lattice::cover(const std::string& name, Mixer& mixer, const Conduct& conduct, const Box& outside, int action,
                    const Visit& visit) {
  const Inequalities inequalities = [&](Probe& probe) {
    const auto [position, mixtures] = cell(probe, mixer, conduct, outside, action);
    std::vector<Polynomial> all;
    for (const Mixture& mixture : mixtures) std::ranges::move(visit(probe, position, mixture), std::back_inserter(all));
    return all;
  };
  const std::string title = prefix_ + name + (action == together ? "" : fmt::format(", action {}", action));
  const Region everywhere(model_);
  try {
    check_everywhere(everywhere, inequalities, proofs_(title, everywhere, inequalities));
  } catch (const Rejected& error) {
    throw Rejected(fmt::format("{} ({})", error.what(), title));
  }
}

Lattice::Regularity Lattice::check_closed(const Conduct& conduct, const Rational& jump) {
  Regularity seen;
  // Taking the actions together also shows that some action is always allowed.
  cover("closed", mixer_, conduct, {}, together, [&](Probe& probe, int, const Mixture& mixture) {
    for (const Mixture::Part& part : mixture.parts) {
      const bool has_cuts = domain_.grid.has_cuts();
      for (const Move::Transition& transition : part.move->transitions) {
        if (has_cuts) domain_.position(domain_.grid.piece_of(probe, transition.jump));
        observe(model_, probe.region().box(), transition, seen);
      }
      require(model_.is_finite() || probe.simplified(part.move->cost).is_polynomial(),
              "the cost is not a polynomial of low degree in the state");
    }
    return std::vector<Polynomial>();
  });
  require(seen.tame, "rates or jumps grow so fast that the chain may explode");
  if (mixer_.moves().rounded_laws().empty()) return seen;

  tails_.jump = std::max(1.0, Interval(jump).upper);
  for (const Variable& variable : model_.state) {
    if (!variable.range.is_bounded()) continue;
    tails_.jump = std::max(tails_.jump, double(variable.range.size()));
    tails_.bounded_size += double(std::max(-variable.range.min, variable.range.max));
  }
  tails_.draws = int(Region(model_).box().size()) - model_.situation_size();
  draws_mixer_.emplace(model_, mixer_.moves().budget(), Expander::Detail::given_draws);
  cover("closed for all draws", *draws_mixer_, conduct, {}, together, [&](Probe& probe, int, const Mixture& mixture) {
    std::vector<Polynomial> all;
    for (const Mixture::Part& part : mixture.parts)
      std::ranges::move(given_draws(probe, *part.move, jump), std::back_inserter(all));
    return all;
  });
  tails_.laws = draws_mixer_->moves().rounded_laws();
  return seen;
}

/// Widens the constants of the tails to cover a move, and gives the inequalities that bound its jumps.
std::vector<Polynomial> Lattice::given_draws(Probe& probe, const Move& move, const Rational& jump) {
  const Formula cost = probe.simplified(move.cost);
  const int cost_degree = polynomial_of(cost).degree();
  std::vector<Range> state_ranges;
  for (const Variable& variable : model_.state) state_ranges.push_back(variable.range);
  tails_.cost = std::max(
      tails_.cost, rounding_room * coefficient_sum(cost.polynomial()) * std::pow(tails_.bounded_size, cost_degree));
  tails_.cost_degree =
      std::max(tails_.cost_degree, degree_in_large(cost.polynomial(), state_ranges, model_.state_size()));
  tails_.cost_power = std::max(tails_.cost_power, cost_degree);

  Polynomial allowance(jump);
  for (int k = 0; k < tails_.draws; ++k) allowance += Polynomial(Monomial(model_.situation_size() + k), jump);
  std::vector<Polynomial> inequalities;
  Interval rate;
  for (const auto& [target, weight] : move.transitions) {
    domain_.position(domain_.grid.piece_of(probe, target));
    if (model_.continuous) rate += weight.over(probe.region().box());
    for (int i = 0; i < model_.state_size(); ++i) {
      if (model_.state[i].range.is_bounded()) continue;
      probe.decide(Test::at_least(i, 0));
      const Polynomial change = target->map()[i].polynomial() - Polynomial::variable(i);
      inequalities.push_back(allowance - change);
      inequalities.push_back(allowance + change);
    }
  }
  require(std::isfinite(rate.upper), "an event with a draw has an unbounded rate");
  tails_.rate = std::max(tails_.rate, rate.upper);
  return inequalities;
}

Polynomial Lattice::drift(const Condition& condition, Drifts& known, Probe& probe, int position, const Move& move) {
  if (condition.minus_drifting) {
    require(tails_.laws.empty(), "with such draws, the function must be one polynomial");
    Symbolic symbolic(model_, probe, 0);
    const Formula here = symbolic.value(*condition.minus_drifting, identity_state(model_));
    Formula sum;
    for (const auto& [jump, weight] : move.transitions)
      sum += weight * (here - symbolic.value(*condition.minus_drifting, jump->map()));
    return polynomial_of(probe.simplified(sum));
  }
  if (condition.drifting.empty()) return {};
  Flow& flow = flows_.find(probe, move);
  const auto found = known.find({&flow, position});
  return found != known.end() ? found->second : known[{&flow, position}] = flow.drift(condition.drifting, position);
}

Polynomial Lattice::left_side(const Condition& condition, Drifts& known, Probe& probe, int position,
                              const Mixture& mixture) {
  Polynomial still(condition.constant);
  if (!condition.standing.empty()) still += condition.standing[position];
  const Polynomial norm = norm_of_x(model_, probe);
  Polynomial power(condition.norm_weight);
  for (int k = 0; k < condition.norm_power; ++k) power = power * norm;
  still += power;
  if (!condition.cost_weight.is_zero()) still -= tails_.of_cost().on(model_, probe).scaled(condition.cost_weight.abs());
  if (!condition.drifting.empty()) still -= tails_.of_drift(condition.drifting).on(model_, probe);

  Polynomial sum = mixture.total * still;
  for (const auto& [move, weight] : mixture.parts) {
    Polynomial value = drift(condition, known, probe, position, *move);
    if (!condition.cost_weight.is_zero())
      value += polynomial_of(probe.simplified(move->cost)).scaled(condition.cost_weight);
    sum += weight * value;
  }
  return sum;
}

void Lattice::check(const std::string& name, const Condition& condition) {
  for (const Piecewise* f : {&condition.drifting, &condition.standing}) {
    require(f->empty() || f->size() == domain_.pieces.size(), "a function does not fit the closed set");
  }
  Drifts known;
  const Visit visit = [&](Probe& probe, int position, const Mixture& mixture) {
    return std::vector{left_side(condition, known, probe, position, mixture)};
  };
  for (const int action : cases(condition.conduct))
    cover(name, mixer_, condition.conduct, condition.outside, action, visit);
}

}  // namespace foster
