#include "lib/policy/rule.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lib/base/budget.hpp"
#include "lib/base/estimate.hpp"
#include "lib/model/draw_reach.hpp"
#include "lib/model/fault.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

/// More than a score can lose when its coefficients underflow.
constexpr double underflow = 1e-150;

/// Scores from rounded laws tie when they are this close, relative to their coefficients.
constexpr double rounded_tie = 1e-12;

/// The scale of the rounding error in a formula's value, in units of the last place.
double term_size(const Formula& formula, std::span<const Int> point) {
  if (!formula.is_polynomial()) return infinity;
  double size = std::abs(formula.constant().to_double());
  for (const auto& [monomial, coefficient] : formula.polynomial().terms()) {
    double term = coefficient.to_double();
    for (int k = 0; k < monomial.degree(); ++k) term *= double(point[monomial[k]]);
    size += std::abs(term);
  }
  return size;
}

/// Whether a < b at a point: in floating point, or exactly where rounding could matter.
bool is_less(const Formula& a, const Formula& b, std::span<const Int> point) {
  const double gap = b.at(point) - a.at(point);
  const double doubt = 1e-13 * (term_size(a, point) + term_size(b, point)) + underflow;
  if (std::abs(gap) > doubt) return gap > 0;
  return a != b && a.exactly_at(point) < b.exactly_at(point);
}

}  // namespace

/// Under 2^8 terms, each below 2^31 times 2^63, times a denominator below 2^24, stay below 2^126.
std::optional<Rule::Fraction> Rule::Fraction::of(const Formula& formula) {
  if (!formula.is_affine()) return std::nullopt;
  Rational scale = formula.constant().denominator();
  for (const auto& term : formula.polynomial().terms()) scale = clearing(scale, term.coefficient);
  bool fits = scale < 1 << 24;
  const auto scaled = [&](const Rational& number) {
    const Rational whole = scale * number;
    fits = fits && whole.abs() < Int(1) << 31;
    return whole.to_int().value_or(0);
  };
  Fraction result{{}, scaled(formula.constant()), scaled(1)};
  for (const auto& [monomial, coefficient] : formula.polynomial().terms()) {
    result.form.terms.push_back({monomial[0], scaled(coefficient)});
  }
  return fits ? std::optional(std::move(result)) : std::nullopt;
}

std::vector<std::string> Rule::names(const Model& model) {
  std::vector<std::string> names(built_in_rules.begin(), built_in_rules.end());
  for (const NamedPolicy& policy : model.policies) names.push_back(policy.name);
  return names;
}

std::vector<std::string> Rule::distinct_names(const Model& model) {
  return model.action_count() == 1 ? std::vector<std::string>{"uniform"} : names(model);
}

Rule::Rule(const Model& model, std::string name, bool keeps_observation)
    : model_(model),
      name_(std::move(name)),
      expander_(model),
      landmarks_(model),
      trees_(model.action_count()),
      least_(model.situation_size(), 1),
      weighed_(model.situation_size(), model.action_count()) {
  const std::vector<std::string> known = names(model);
  const auto position = std::ranges::find(known, name_) - known.begin();
  if (position == std::ssize(known))
    throw InputError("{} has no policy '{}'{}", model.name, name_, suggest(name_, known));
  kind_ = Kind(std::min<std::ptrdiff_t>(position, int(Kind::from_file)));
  if (kind_ == Kind::from_file) written_ = &model.policies[position - int(Kind::from_file)];
  has_rounded_scores_ = kind_ <= Kind::greedy && !has_exact_scores(model, kind_ == Kind::greedy);
  if (kind_ != Kind::greedy) return;
  std::vector<int> read = model.graph.reads(model.cost.node);
  if (model.cost_reads_decisions()) std::ranges::copy(model.graph.reads(model.allow.node), std::back_inserter(read));
  for (int slot = model.state_size(); slot < model.situation_size(); ++slot) {
    if (std::ranges::count(read, slot) > 0) averaged_.push_back(slot);
  }
  keeps_observation_ = keeps_observation && !averaged_.empty();
  if (keeps_observation_) averaged_.clear();
}

Rule::Rule(const Model& model, Clipped clipped) : Rule(model, "uniform") {
  kind_ = Kind::clipped;
  clipped_ = std::move(clipped);
  double size = 1;
  bool fits = std::ssize(clipped_.box) == model.situation_size();
  for (const Range& range : clipped_.box) {
    fits &= -limits::magnitude < range.min && range.min <= range.max && range.max < limits::magnitude;
    if (fits) size *= double(range.size());
  }
  for (const int action : clipped_.actions) fits &= 0 <= action && action < model.action_count();
  if (!fits || size != double(clipped_.actions.size())) throw InputError("the clipped rule does not fit the model");
}

int Rule::clipped_action(Probe& probe) const {
  Int index = 0;
  for (int i = 0; i < std::ssize(clipped_.box); ++i) {
    const Range& side = clipped_.box[i];
    const Int value = side.min == side.max || probe.decide(Test::at_least(i, side.max)) ? side.max
                      : probe.decide(Test::at_least(i, side.min + 1))                   ? probe.pin(i)
                                                                                        : side.min;
    index = index * side.size() + value - side.min;
  }
  return clipped_.actions[index];
}

bool Rule::is_weighted() const {
  return kind_ == Kind::uniform || (written_ != nullptr && written_->kind == NamedPolicy::Kind::weight);
}

int Rule::least(std::span<const Int> situation) {
  int best = -1;
  const Score* best_score = nullptr;
  WideInt best_numerator = 0;
  for (int action = 0; action < int(trees_.size()); ++action) {
    const Score& next = score(action, AtPoint{situation});
    if (!next.allowed) continue;
    const WideInt numerator = next.fraction ? next.fraction->form.at(situation) + next.fraction->constant : 0;
    if (best_score == nullptr ||
        (next.fraction && best_score->fraction
             ? numerator * best_score->fraction->denominator < best_numerator * next.fraction->denominator
             : is_less(next.handicapped, best_score->value, situation))) {
      best = action;
      best_score = &next;
      best_numerator = numerator;
    }
  }
  if (best < 0) throw Fault::no_action(model_);
  return best;
}

void Rule::probabilities(std::span<const Int> situation, std::span<double> out) {
  if (is_weighted()) {
    std::ranges::copy(weighed_.at(situation, [&](std::span<double> row) { weigh(situation, row); }), out.begin());
  } else {
    std::ranges::fill(out, 0);
    out[least_.at(situation, [&](std::span<int> row) { row[0] = least(situation); })[0]] = 1;
  }
}

void Rule::weigh(std::span<const Int> situation, std::span<double> out) {
  double total = 0;
  bool any_allowed = false;
  for (int action = 0; action < int(trees_.size()); ++action) {
    const Score& next = score(action, AtPoint{situation});
    any_allowed |= next.allowed;
    total += out[action] = next.value.exactly_at(situation).to_double();
  }
  if (!any_allowed) throw Fault::no_action(model_);
  if (total == 0) throw Fault::no_weight(written_->score);
  if (total < 1e-300) throw Fault(written_->score.place, "this weight is too small to hold");
  if (!std::isfinite(total)) throw Fault(written_->score.place, "this weight is too large to hold");
  for (double& probability : out) probability /= total;
}

std::vector<Formula> Rule::weights(Probe& probe, std::span<const Int> observation) {
  const Within within{probe};
  std::vector<Formula> result(trees_.size());
  const Formula* best = nullptr;
  int chosen = -1;
  for (int action = 0; action < int(trees_.size()); ++action) {
    const Score& next = score(action, Observing<Within>{within, observation, model_.state_size()});
    if (!next.allowed) continue;
    if (is_weighted()) result[action] = probe.simplified(next.value);
    if (best == nullptr || (!is_weighted() && probe.is_positive(*best - next.handicapped))) {
      best = &next.value;
      chosen = action;
    }
  }
  if (chosen < 0) throw Fault::no_action(model_);
  if (!is_weighted()) result[chosen] = 1;
  if (std::ranges::all_of(result, &Formula::is_zero)) throw Fault::no_weight(written_->score);
  return result;
}

void Rule::add_landmarks(std::span<const Int> situation, Landmarks& landmarks) {
  if (!is_weighted()) {
    const Formula& best = score(least(situation), AtPoint{situation}).value;
    std::vector<Range> box;
    for (int slot = 0; slot < model_.situation_size(); ++slot) {
      const Range& range = model_.variable(slot).range;
      box.push_back(slot < model_.state_size() ? range : Range{situation[slot], situation[slot]});
    }
    for (int action = 0; action < int(trees_.size()); ++action) {
      const Score& other = score(action, AtPoint{situation});
      if (other.allowed) landmarks.note_sign_changes(other.value - best, box);
    }
  }
  landmarks.merge(landmarks_);
}

nlohmann::json Rule::to_json() const {
  if (keeps_observation_) return {{"kind", "rule"}, {"name", name_}, {"keeps observation", true}};
  if (kind_ != Kind::clipped) return {{"kind", "rule"}, {"name", name_}};
  std::vector<std::array<Int, 2>> box;
  for (const Range& range : clipped_.box) box.push_back({range.min, range.max});
  return {{"kind", "clipped"}, {"box", box}, {"actions", clipped_.actions}};
}

Rule::Score Rule::work_out(Probe& probe, int action) {
  const SymbolicState state = identity_state(model_);
  Symbolic symbolic(model_, probe, action);
  if (!symbolic.is_true(model_.allow, state)) return {};
  if (kind_ == Kind::uniform) return {true, 1};
  if (kind_ == Kind::clipped) return {true, action == clipped_action(probe) ? 0 : 1};
  if (kind_ == Kind::maxweight) return {true, probe.simplified(weighted_change(probe, action))};
  if (kind_ == Kind::greedy) return {true, probe.simplified(cost_change(probe, action))};
  const Formula value = symbolic.value(written_->score, state);
  if (is_weighted() && !probe.is_positive(value)) {
    if (probe.is_negative(value)) throw Fault::negative(written_->score, "weight").under(model_, symbolic.slots());
    return {true, 0};
  }
  return {true, probe.simplified(written_->kind == NamedPolicy::Kind::maximize ? 0 - value : value)};
}

Rule::Score Rule::for_comparing(Probe& probe, Score score) const {
  score.handicapped = score.value;
  if (has_rounded_scores_) {
    // A score may cancel to nothing, so the size of what it is a change of counts too.
    const auto size = [&](const Formula& formula) {
      return formula.is_polynomial() ? term_size(formula, Point(model_.situation_size(), 1)) : 1;
    };
    const double scale = size(score.value) +
                         (kind_ == Kind::greedy && score.allowed ? size(state_cost(probe, identity_state(model_))) : 1);
    score.handicapped += Rational(std::exp2(std::ceil(std::log2(rounded_tie * scale + underflow))));
  } else {
    score.fraction = Fraction::of(score.value);
  }
  return score;
}

/// The sum of x_i times the expected change of x_i.
Formula Rule::weighted_change(Probe& probe, int action) {
  const Expansion expansion = expander_.expand(probe, action, Expander::Detail::mean);
  Formula sum;
  for (const int i : model_.x_slots()) {
    const Formula x = Polynomial::variable(i);
    for (const auto& [state, weight, is_signed] : expansion.branches) sum += x * weight * (state[i] - x);
  }
  return sum;
}

/// The expected change of the state's cost. Means are enough where that cost is one affine function everywhere.
Formula Rule::cost_change(Probe& probe, int action) {
  const SymbolicState identity = identity_state(model_);
  const std::optional<Formula> cost =
      if_branchless(model_, Arithmetic::rounded, [&](Probe& anywhere) { return state_cost(anywhere, identity); });
  const bool affine = cost && cost->is_affine();

  const Formula before = state_cost(probe, identity);
  const Expansion expansion =
      expander_.expand(probe, action, affine ? Expander::Detail::mean : Expander::Detail::outcomes);
  Formula sum;
  for (const auto& [state, weight, is_signed] : expansion.branches) sum += weight * (state_cost(probe, state) - before);
  return sum;
}

/// The mean over the observation that the state will come with. Where the cost depends on the decisions, it is the
/// least over those allowed.
Formula Rule::state_cost(Probe& probe, const SymbolicState& state, Supposed supposed) const {
  pulse();
  if (supposed.size() < averaged_.size()) {
    const Variable& observation = model_.variable(supposed.emplace_back(averaged_[supposed.size()], 0).first);
    Formula mean;
    for (const Rational& probability : observation.probabilities) {
      if (!probability.is_zero()) mean += probability * state_cost(probe, state, supposed);
      ++supposed.back().second;
    }
    return mean;
  }
  std::optional<Formula> least;
  for (int action = 0; action < int(trees_.size()); ++action) {
    Symbolic symbolic(model_, probe, action);
    for (const auto& [slot, value] : supposed) symbolic.suppose(slot, value);
    if (!model_.cost_reads_decisions()) return symbolic.value(model_.cost, state);
    if (!symbolic.is_true(model_.allow, state)) continue;
    const Formula cost = symbolic.value(model_.cost, state);
    if (!least || probe.is_negative(cost - *least)) least = cost;
  }
  return least.value_or(0);
}

}  // namespace foster
