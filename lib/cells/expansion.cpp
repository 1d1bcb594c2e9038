#include "lib/cells/expansion.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "lib/base/budget.hpp"
#include "lib/cells/law_formulas.hpp"
#include "lib/model/draw_reach.hpp"
#include "lib/model/fault.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

bool reads_state(const Model& model, const Event& event) {
  bool found = false;
  const auto look = [&](const Expression& expression) { found |= model.reads_state(expression); };
  const auto look_into = [&](const Outcome& outcome) {
    look(outcome.probability);
    for (const Update& update : outcome.updates) {
      look(update.slot);
      look(update.value);
    }
  };
  look(event.guard);
  look(event.weight);
  if (event.draw) std::ranges::for_each(event.draw->parameters, look);
  look_into(event.always);
  std::ranges::for_each(event.outcomes, look_into);
  return found;
}

}  // namespace

/// Adds up the weights of equal states, in order of first appearance.
class Branches {
 public:
  void add(const SymbolicState& state, const Formula& weight, bool is_signed) {
    pulse(int(state.size()));
    const std::size_t hash = Hash()(state);
    for (auto [entry, end] = index_.equal_range(hash); entry != end; ++entry) {
      if (list_[entry->second].state == state && list_[entry->second].is_signed == is_signed) {
        list_[entry->second].weight += weight;
        return;
      }
    }
    if (list_.size() == limits::outcomes) throw OutOfBudget(fmt::format("a step has over {} outcomes", list_.size()));
    index_.emplace(hash, list_.size());
    list_.push_back({state, weight, is_signed});
  }
  std::vector<Expansion::Branch> take() {
    index_.clear();
    return std::exchange(list_, {});
  }

 private:
  std::vector<Expansion::Branch> list_;
  std::unordered_multimap<std::size_t, std::size_t> index_;
};

class Expander::Step {
 public:
  Step(Expander& expander, Probe& probe, int action, Detail detail)
      : expander_(expander),
        model_(*expander.model_),
        probe_(probe),
        symbolic_(model_, probe, action),
        action_(action),
        detail_(detail),
        must_be_signed_(model_.events.size()) {}

  Expansion run() try {
    std::vector<Expansion::Branch> branches{{identity_state(model_), 1}};
    if (detail_ != Detail::mean && detail_ != Detail::given_draws) pay(model_.cost, branches[0].state, 1);
    for (std::size_t e = 0; e < model_.events.size(); ++e) {
      // Events that do not read the state change it linearly, so they can act on its mean.
      averaged_ = detail_ == Detail::mean && !model_.continuous && e >= expander_.blind_from_;
      if (averaged_) branches = {{mean(branches), 1}};
      const Event& event = model_.events[e];
      if (detail_ == Detail::given_draws && model_.continuous && !event.draw) continue;
      event_ = e;
      event_parameters_.clear();
      for (const Expansion::Branch& branch : branches) attempt(event, branch);
      if (event.draw) ++draws_done_;
      if (!model_.continuous) branches = next_.take();
    }
    // The error in a price is bounded for one law at a time, and prices under two laws could cancel.
    if (mixes_laws_ && has_prices_) throw Undecidable("a draw's law depends on chance within the slot");
    return {cost_, model_.continuous ? next_.take() : std::move(branches)};
  } catch (const Fault& fault) {
    throw fault.under(model_, symbolic_.slots());
  }

 private:
  static SymbolicState mean(const std::vector<Expansion::Branch>& branches) {
    SymbolicState sum = branches[0].state;
    for (const auto& [state, weight, is_signed] : std::span(branches).subspan(1)) {
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * (state[i] - branches[0].state[i]);
    }
    return sum;
  }

  void pay(const Expression& cost, const SymbolicState& state, const Formula& weight) {
    if (detail_ == Detail::mean) return;
    const Formula price = symbolic_.value(cost, state);
    has_prices_ |= !price.is_zero();
    cost_ += weight * price;
  }

  /// The value of a rate or probability, which is then zero on the whole cell or positive on it.
  Formula weight(const Expression& expression, const SymbolicState& state) {
    Formula value = symbolic_.value(expression, state);
    return located(expression, [&] {
      if (probe_.is_positive(value)) return value;
      if (probe_.is_negative(value)) throw Fault::negative(expression, model_.continuous ? "rate" : "probability");
      return Formula();
    });
  }

  Rational slack() const { return Rational(probe_.arithmetic() == Arithmetic::exact ? 0 : model_.rounding_slack()); }

  /// One less a sum of probabilities, likewise zero or positive. Empty if it is negative.
  std::optional<Formula> complement(const Formula& total) {
    Formula rest = 1 - total;
    if (probe_.is_positive(rest)) return rest;
    if (probe_.is_negative(rest + slack())) return std::nullopt;
    return Formula();
  }

  void attempt(const Event& event, const Expansion::Branch& from) {
    is_signed_ = from.is_signed;
    const Formula chance = symbolic_.is_true(event.guard, from.state) ? weight(event.weight, from.state) : Formula();
    if (!model_.continuous) {
      const std::optional<Formula> miss = complement(chance);
      if (!miss) throw Fault::above_one(event.weight);
      if (!miss->is_zero()) next_.add(from.state, from.weight * *miss, is_signed_);
    }
    if (chance.is_zero()) return;
    const Formula fired = from.weight * chance;
    if (!event.draw) return fire(event, from.state, fired);
    for (const auto& [value, probability] : law(event, from.state, fired)) {
      symbolic_.set_draw(value);
      if (!probability.is_zero()) fire(event, from.state, fired * probability);
    }
  }

  Masses law(const Event& event, const SymbolicState& state, const Formula& fired) {
    const Draw& draw = *event.draw;
    Masses masses;
    if (draw.law == Draw::Law::table) {
      Formula total;
      for (const Expression& probability : draw.parameters) {
        total += masses.emplace_back(int(masses.size()), weight(probability, state)).second;
      }
      if (!complement(total) || probe_.is_positive(1 - total - slack())) {
        throw Fault::table_is_no_law(draw);
      }
      return masses;
    }
    const Formula size = symbolic_.value(draw.parameters[0], state);
    if (is_open(size)) return open_law(draw, size, state);
    std::vector<Formula> pinned;
    std::vector<Rational> parameters;
    for (const Expression& parameter : draw.parameters) {
      located(parameter, [&] {
        pinned.push_back(probe_.pin_variables(symbolic_.value(parameter, state)));
        parameters.push_back(nearly(pinned.back()));
      });
    }
    if (draw.law == Draw::Law::binomial && !pinned[0].enclosed_at({}, 320).is_point())
      throw Undecidable("a number of trials is not known to be whole");
    if (detail_ == Detail::sketch && model_.reads_state(draw.parameters[0])) masses = sketch_of(draw, parameters);
    if (!masses.empty()) return masses;
    const bool are_exact = std::ranges::all_of(pinned, &Formula::is_constant);
    const FiniteLaw& known =
        expander_.laws_.try_emplace({&draw, parameters, are_exact}, draw, parameters, are_exact).first->second;
    if (detail_ == Detail::true_laws && !known.is_exact()) return true_law(event, pinned, known.last(), state, fired);
    if (detail_ == Detail::given_draws && !known.is_exact()) {
      const std::optional<Formula> last =
          known.last() < Range::unbounded ? std::optional<Formula>(Rational(known.last())) : std::nullopt;
      return {{draw_variable(pinned, last), 1}};
    }
    for (const auto& [value, probability] : known.masses()) masses.emplace_back(Rational(value), probability);
    return masses;
  }

  /// Fires the event on a draw that passes every test, to find from what value on it acts alike but for a price that is
  /// affine. It pays here for what the lumped value leaves out of that price.
  Masses true_law(const Event& event, const std::vector<Formula>& parameters, Int trials, SymbolicState state,
                  const Formula& fired) {
    constexpr Int most_values = 3000;
    const int variable = model_.situation_size();
    Int last = trials;
    Formula slope;
    if (event.draw->law != Draw::Law::binomial) {
      for (Formula& value : state) value = probe_.pin(value);
      Probe large(Region(model_),
                  [&](const Test& test) { return test.form.terms[0].variable == variable || probe_.decide(test); });
      Step tail(expander_, large, action_, Detail::given_draws);
      tail.symbolic_.set_draw(Polynomial::variable(variable));
      tail.fire(event, state, 1);
      bool is_alike = tail.cost_.variables().empty() || tail.cost_.is_affine();
      for (const Expansion::Branch& branch : tail.next_.take())
        is_alike &= branch.weight.variables().empty() && std::ranges::all_of(branch.state, &Formula::is_constant);
      last = is_alike ? large.region().box()[variable].min : Range::unbounded;
      slope = tail.cost_.polynomial().coefficient(Monomial(variable));
    }
    if (last > most_values) throw Undecidable("too many values of a draw have different effects");
    LumpedLaw lumped(*event.draw, parameters, last);
    cost_ += fired * slope * lumped.overshoot;
    return std::move(lumped.masses);
  }

  /// A constant, to 200 bits.
  static Rational nearly(const Formula& constant) {
    const auto [lower, upper] = constant.enclosed_at({}, 320);
    const Rational width = (upper - lower) * Rational(2).pow(200);
    if (width > lower.abs() || (!width.is_zero() && width > (1 - lower).abs()))
      throw Undecidable("a parameter of a law is too near 0 or 1 to round");
    return lower;
  }

  bool is_open(const Formula& size) const {
    if (detail_ != Detail::moments && detail_ != Detail::given_draws) return false;
    return must_be_signed_[event_] ||
           std::ranges::any_of(size.variables(), [this](int i) { return !probe_.region().box()[i].is_bounded(); });
  }

  /// `given_draws` checks the parameters, since under `moments` they may be read at states that never occur.
  Masses open_law(const Draw& draw, const Formula& size, const SymbolicState& state) {
    const std::optional<DrawEffects> effects = affine_effects(model_, event_);
    if (!size.is_affine() || (detail_ == Detail::moments && !effects) || draw.law == Draw::Law::geometric)
      throw Undecidable("a draw's law reads an unbounded variable, and more than its moments matter");
    std::optional<Formula> chance;
    if (draw.law == Draw::Law::binomial) chance = probe_.pin_variables(symbolic_.value(draw.parameters[1], state));
    OpenLaws& seen = expander_.open_laws_;
    seen.are_met = true;
    if (detail_ == Detail::moments) {
      seen.slots.resize(model_.state_size());
      for (int i = 0; i < model_.state_size(); ++i) seen.slots[i] = seen.slots[i] || effects->slots[i];
      for (std::size_t e = 0; e < must_be_signed_.size(); ++e)
        must_be_signed_[e] = must_be_signed_[e] || effects->events[e];
      is_signed_ = true;
      return signed_law(size, chance, open_moments);
    }
    Rational slopes = size.constant().abs();
    bool is_whole = size.constant().is_integer();
    for (const Polynomial::Term& term : size.polynomial().terms()) {
      slopes += term.coefficient.abs();
      is_whole &= term.coefficient.is_integer();
    }
    if (probe_.is_negative(size) ||
        (chance && (!is_whole || probe_.is_negative(*chance) || probe_.is_positive(*chance - 1))))
      throw Fault(draw.place, "a parameter of this law is out of its range");
    seen.mean = std::max(seen.mean, Interval(slopes).upper);
    return {{draw_variable({size, chance.value_or(0)}, chance ? std::optional(size) : std::nullopt), 1}};
  }

  Formula draw_variable(std::vector<Formula> parameters, const std::optional<Formula>& last) {
    const int variable = model_.situation_size() + draws_done_;
    if (variable >= Monomial::max_variables) throw OutOfBudget("the model has too many draws");
    mixes_laws_ |= !event_parameters_.empty() && event_parameters_ != parameters;
    event_parameters_ = std::move(parameters);
    const Formula value = Polynomial::variable(variable);
    return last && !probe_.is_positive(*last - value) ? *last : value;
  }

  void fire(const Event& event, const SymbolicState& before, const Formula& fired) {
    pay(event.always.cost, before, fired);
    Formula total;
    for (const Outcome& outcome : event.outcomes) {
      const Formula chance = weight(outcome.probability, before);
      if (chance.is_zero()) continue;
      total += chance;
      pay(outcome.cost, before, fired * chance);
      next_.add(updated(before, {&event.always, &outcome}), fired * chance, is_signed_);
    }
    const std::optional<Formula> rest = complement(total);
    if (!rest) throw Fault::outcomes_above_one(event);
    if (!rest->is_zero()) next_.add(updated(before, {&event.always}), fired * *rest, is_signed_);
  }

  SymbolicState updated(SymbolicState state, std::initializer_list<const Outcome*> effects) {
    std::vector<std::pair<int, const Update*>> changed;
    for (const Outcome* effect : effects) {
      for (const Update& update : effect->updates) {
        const int slot = int(*symbolic_.value(update.slot, state).constant().to_int());
        const Formula amount =
            located(update.value, [&] { return Formula(probe_.to_lattice_map(symbolic_.value(update.value, state))); });
        if (!amount.constant().is_integer()) throw Fault::not_integer(update, model_.state[slot]);
        using enum Update::Kind;
        state[slot] = update.kind == set ? amount : update.kind == add ? state[slot] + amount : state[slot] - amount;
        changed.emplace_back(slot, &update);
      }
    }
    if (averaged_ || is_signed_) return state;
    for (const auto& [slot, update] : std::views::reverse(changed)) check_range(state[slot], slot, *update);
    return state;
  }

  void check_range(const Formula& value, int slot, const Update& update) {
    const Variable& variable = model_.state[slot];
    const bool below = variable.range.has_min() && probe_.is_positive(Rational(variable.range.min) - value);
    const bool above = variable.range.has_max() && probe_.is_positive(value - Rational(variable.range.max));
    if (below || above) throw Fault::out_of_range(update, variable, above);
    if (value.constant().abs() > limits::magnitude) throw Fault::out_of_range(update, variable, value.constant() > 0);
  }

  Expander& expander_;
  const Model& model_;
  Probe& probe_;
  Symbolic symbolic_;
  int action_;
  Detail detail_;
  bool averaged_ = false;
  int draws_done_ = 0;
  std::size_t event_ = 0;
  std::vector<Formula> event_parameters_;  // of the last law that this event drew from
  bool mixes_laws_ = false;
  bool has_prices_ = false;
  bool is_signed_ = false;            // of the branch at hand
  std::vector<bool> must_be_signed_;  // for each event: its law reads what a signed draw changed
  Formula cost_;
  Branches next_;
};

Expander::Expander(const Model& model) : model_(&model), blind_from_(model.events.size()) {
  while (blind_from_ > 0 && !reads_state(model, model.events[blind_from_ - 1])) --blind_from_;
}

std::vector<const FiniteLaw*> Expander::rounded_laws() const {
  std::vector<const FiniteLaw*> rounded;
  for (const auto& [key, law] : laws_) {
    if (!law.is_exact()) rounded.push_back(&law);
  }
  return rounded;
}

Expansion Expander::expand(Probe& probe, int action, Detail detail) { return Step(*this, probe, action, detail).run(); }

}  // namespace foster
