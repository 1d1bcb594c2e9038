#include "lib/check/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/cells/symbolic.hpp"

namespace foster {

Lattice::Lattice(Mixer& mixer, const Domain& domain, ProofSource proofs, std::string prefix)
    : mixer_(mixer.for_cells()),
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

Lattice::Cell Lattice::cell(Probe& probe, View view, const Conduct& conduct, const Box& outside, int action) {
  Mixer& mixer = view.mixer;
  mixer.moves().budget().check_time();
  const auto piece = domain_.pieces.find(domain_.grid.piece_of(probe));
  if (piece == domain_.pieces.end() || (!outside.empty() && !is_outside(probe, outside))) return {};
  std::vector<Mixture> mixtures = action == together ? mixer.mixtures(probe, conduct) : mixer.mixtures(probe, action);
  return {piece->second, envelopes_.corners(probe, std::move(mixtures), view.ratios)};
}

void Lattice::cover(const std::string& name, View view, const Conduct& conduct, const Box& outside, int action,
                    const Visit& visit) {
  const Inequalities inequalities = [&](Probe& probe) {
    const auto [position, mixtures] = cell(probe, view, conduct, outside, action);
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

Regularity Lattice::check_closed(const Conduct& conduct, const std::optional<Rational>& jump) {
  Regularity seen;
  const auto visit = [&](Probe& probe, int, const Mixture& mixture) {
    for (const Mixture::Part& part : domain_.has_gaps() ? mixture.parts : std::span<const Mixture::Part>()) {
      for (const Move::Transition& transition : part.move->transitions)
        domain_.position(domain_.grid.piece_of(probe, transition.jump));
    }
    const std::optional<Polynomial> balance = seen.observe(model_, probe, mixture);
    return balance ? std::vector{*balance} : std::vector<Polynomial>();
  };
  // Taking the actions together also shows that some action is always allowed.
  cover("closed", {mixer_, Envelopes::Ratios::enclosed}, conduct, {}, together, visit);
  require(seen.tame, "rates or jumps grow so fast that the chain may explode");
  if (!mixer_.has_tails()) return seen;
  check_tails(conduct, jump);
  seen.bounded &= !tails_.jumps_scale && tails_.rate_degree == 0;
  return seen;
}

void Lattice::check_tails(const Conduct& conduct, const std::optional<Rational>& jump) {
  tails_ = Tails(model_, jump);
  Polynomial allowance(jump.value_or(0));
  for (int k = 0; k < tails_.draws; ++k)
    allowance += Polynomial(Monomial(model_.situation_size() + k), jump.value_or(0));
  const auto visit = [&](Probe& probe, int, const Mixture& mixture) {
    std::vector<Polynomial> inequalities;
    for (const auto& [move, weight] : mixture.parts) {
      tails_.cover(model_, probe, *move);
      for (const Move::Transition& transition : move->transitions) {
        if (domain_.has_gaps()) domain_.position(domain_.grid.piece_of(probe, transition.jump));
        for (int i = 0; jump && i < model_.state_size(); ++i) {
          if (model_.state[i].range.is_bounded()) continue;
          probe.decide(Test::at_least(i, 0));
          const Polynomial change = transition.jump->map()[i].polynomial() - Polynomial::variable(i);
          inequalities.insert(inequalities.end(), {allowance - change, allowance + change});
        }
      }
    }
    return inequalities;
  };
  cover("closed for all draws", {mixer_.given_draws(), Envelopes::Ratios::enclosed}, conduct, {}, together, visit);
  tails_.take_laws(mixer_.given_draws().moves());

  // These cells are finer, so a law that was open on the others may be rounded here.
  std::ranges::copy(mixer_.moves().rounded_laws(), std::back_inserter(tails_.laws));

  // Signed weights give the mean of one polynomial, and not of a function that changes from piece to piece.
  const Expander::OpenLaws& open = mixer_.moves().open_laws();
  tails_.open.are_met |= open.are_met;
  require(!tails_.open.are_met || !jump, "a draw whose law reads the state has jumps that scale");
  for (std::size_t i = 0; i < open.slots.size(); ++i)
    require(!open.slots[i] || domain_.grid.cuts[i].empty(), "the grid cuts a variable that an open law changes");
}

Polynomial Lattice::drift(const Condition& condition, Drifts& known, Probe& probe, int position, const Move& move) {
  if (condition.minus_drifting) {
    require(tails_.draws == 0, "with such draws, the function must be one polynomial");
    Symbolic symbolic(model_, probe, 0);
    const Formula here = symbolic.value(*condition.minus_drifting, identity_state(model_));
    Formula sum;
    for (const auto& [jump, weight, is_signed] : move.transitions)
      sum += weight * (here - symbolic.value(*condition.minus_drifting, jump->map()));
    return polynomial_of(probe.simplified(sum));
  }
  const auto is_level = [&](const Polynomial& p) { return p.is_constant() && p == condition.drifting.front(); };
  if (std::ranges::all_of(condition.drifting, is_level)) return {};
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
    cover(name, {mixer_, Envelopes::Ratios::cleared}, condition.conduct, condition.outside, action, visit);
}

}  // namespace foster
