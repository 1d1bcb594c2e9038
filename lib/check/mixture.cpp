#include "lib/check/mixture.hpp"

#include <algorithm>

#include "lib/check/domain.hpp"
#include "lib/check/positivity.hpp"
#include "lib/model/draw_reach.hpp"
#include "lib/policy/rule.hpp"

namespace foster {
namespace {

/// Past this many ways to choose under each observation, the observation itself is left to the adversary.
constexpr double most_combinations = 64;

void add_part(Mixture& mixture, const Move* move, const Polynomial& weight) {
  const auto same = std::ranges::find(mixture.parts, move, &Mixture::Part::move);
  if (same == mixture.parts.end()) return mixture.parts.push_back({move, weight});
  same->weight += weight;
}

/// a_share a + b_share b, over a common denominator.
Mixture sum(const Polynomial& a_share, const Mixture& a, const Polynomial& b_share, const Mixture& b) {
  const bool same_total = a.total == b.total;
  Mixture result{.total = same_total ? a.total : a.total * b.total, .attainable = a.attainable && b.attainable};
  const Polynomial a_factor = same_total ? a_share : a_share * b.total;
  const Polynomial b_factor = same_total ? b_share : b_share * a.total;
  for (const auto& [move, weight] : a.parts) result.parts.push_back({move, a_factor * weight});
  for (const auto& [move, weight] : b.parts) add_part(result, move, b_factor * weight);
  return result;
}

Mixture only(const Move* move) { return {{{move, Polynomial(1)}}}; }

}  // namespace

const Polynomial& polynomial_of(const Formula& formula) {
  require(formula.is_polynomial(), "a rate, a cost or a weight is not a polynomial of low degree in the state");
  return formula.polynomial();
}

Mixer::Mixer(const Model& model, const Budget& budget, Expander::Detail detail)
    : moves_(model, budget, Arithmetic::exact, detail),
      pins_open_laws_(detail == Expander::Detail::outcomes && may_have_open_laws(model)),
      observations_(model.joint_observations()) {}

Mixer& Mixer::in_detail(std::unique_ptr<Mixer>& other, Expander::Detail detail) {
  if (!other) other = std::make_unique<Mixer>(model(), moves_.budget(), detail);
  return *other;
}

Mixer& Mixer::for_cells() { return pins_open_laws_ ? in_detail(for_cells_, Expander::Detail::moments) : *this; }
Mixer& Mixer::given_draws() { return in_detail(given_draws_, Expander::Detail::given_draws); }
Mixer& Mixer::true_laws() { return in_detail(true_laws_, Expander::Detail::true_laws); }

std::vector<Mixture> Mixer::mixtures(Probe& probe, int action) {
  const Move& move = moves_.find(action, Within{probe});
  return move.allowed ? std::vector{only(&move)} : std::vector<Mixture>();
}

std::vector<Mixture> Mixer::mixtures(Probe& probe, const Conduct& conduct) {
  if (!conduct.exempt.empty() && !is_outside(probe, conduct.exempt)) return every_choice(probe);
  if (!conduct.fallback) return following(probe, conduct.rule.get());
  // The inner policy's share is 1 / (level |x|_1), where that is below 1.
  const Polynomial scaled_norm = norm_of_x(model(), probe).scaled(conduct.level);
  const bool falls_back = probe.is_positive(Formula(scaled_norm) - 1);
  std::vector<Mixture> result = following(probe, conduct.rule.get());
  if (!falls_back) return result;
  const Mixture fallback = following(probe, conduct.fallback.get()).front();
  for (Mixture& mixture : result) {
    mixture = sum(Polynomial(1), mixture, scaled_norm - Polynomial(1), fallback);
    mixture.total = mixture.total * scaled_norm;
  }
  return result;
}

std::vector<Mixture> Mixer::following(Probe& probe, Rule* rule) {
  if (rule == nullptr) return every_choice(probe);
  Mixture result;
  for (const auto& [observation, probability] : observations_) {
    const std::vector<Formula> weights = rule->weights(probe, observation);
    const Within within{probe};
    Mixture given{.total = {}};
    for (int action = 0; action < int(weights.size()); ++action) {
      if (weights[action].is_zero()) continue;
      const Move& move = moves_.find(action, Observing<Within>{within, observation, model().state_size()});
      require(move.allowed, "the policy takes an action that is not allowed");
      add_part(given, &move, polynomial_of(weights[action]));
      given.total += polynomial_of(weights[action]);
    }
    if (!given.total.is_constant()) {
      result = sum(Polynomial(1), result, probability, given);
      continue;
    }
    const Polynomial factor = result.total.scaled(probability / given.total.constant());
    for (const auto& [move, weight] : given.parts) add_part(result, move, factor * weight);
  }
  return {result};
}

std::vector<Mixture> Mixer::every_choice(Probe& probe) {
  // Each distinct set of moves that an observation leaves to choose from, with its probability.
  std::vector<const Move*> distinct;
  std::map<std::vector<std::size_t>, Rational> menus;
  std::vector<const Move*> allowed;
  for (const auto& [observation, probability] : observations_) {
    moves_.find_allowed(Within{probe}, observation, allowed);
    std::vector<std::size_t> menu;
    for (const Move* move : allowed) {
      if (move == nullptr) continue;
      const auto same =
          std::ranges::find_if(distinct, [move](const Move* other) { return other == move || *other == *move; });
      menu.push_back(same - distinct.begin());
      if (same == distinct.end()) distinct.push_back(move);
    }
    std::ranges::sort(menu);
    menu.erase(std::unique(menu.begin(), menu.end()), menu.end());
    menus[menu] += probability;
  }
  double combinations = 1;
  for (const auto& [menu, probability] : menus) combinations *= double(menu.size());
  if (combinations > most_combinations) {
    std::vector<Mixture> result(distinct.size());
    std::ranges::transform(distinct, result.begin(), only);
    for (Mixture& mixture : result) mixture.attainable = menus.size() == 1;
    return result;
  }
  std::vector<Mixture> result(1);
  for (const auto& [menu, probability] : menus) {
    std::vector<Mixture> longer;
    for (const Mixture& before : result) {
      for (const std::size_t choice : menu) add_part(longer.emplace_back(before), distinct[choice], probability);
    }
    result = std::move(longer);
  }
  return result;
}

}  // namespace foster
