#include "lib/sim/model_environment.hpp"

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <ranges>

#include "lib/model/evaluate.hpp"
#include "lib/model/fault.hpp"
#include "lib/model/law.hpp"
#include "lib/model/limits.hpp"

#include "lib/base/estimate.hpp"

namespace foster {
namespace {

/// Probabilities are rounded here, so a sum counts as 1 when it is this near.
constexpr double rounding = 1e-12;

}  // namespace

Environment::Shape shape_of(const Model& model) {
  return {model.situation_size(), model.state_size(), model.x_slots(), model.action_count()};
}

ModelEnvironment::ModelEnvironment(const Model& model, std::uint64_t seed)
    : model_(model),
      shape_(shape_of(model)),
      random_(seed),
      mask_(model),
      evaluator_(model),
      slots_(model.start()),
      situation_(model.situation_size()),
      inputs_(model.situation_size()),
      rates_(model.events.size()),
      paces_(model.situation_size(), model.action_count()) {
  slots_.resize(model.slot_count());
  evaluator_.set_action(0, slots_);
  cost_reads_decisions_ = model.cost_reads_decisions();
  for (const Variable& observation : model.observations) {
    std::ranges::transform(observation.probabilities, std::back_inserter(observation_laws_.emplace_back()),
                           &Rational::to_double);
  }
  observe();
}

[[gnu::always_inline]] inline double ModelEnvironment::weight(const Expression& expression) {
  const double result = value(expression);
  if (result < 0) throw Fault::negative(expression, model_.continuous ? "rate" : "probability");
  return result;
}

[[gnu::always_inline]] inline Int ModelEnvironment::integer(const Update& update, int slot) {
  const double amount = value(update.value);
  if (std::abs(amount) > double(limits::magnitude)) {
    throw Fault::out_of_range(update, model_.state[slot], (amount > 0) != (update.kind == Update::Kind::subtract));
  }
  if (amount == double(Int(amount))) return Int(amount);
  const std::optional<Int> exact = evaluate_exactly(model_.graph, update.value.node, slots_).to_int();
  if (!exact) throw Fault::not_integer(update, model_.state[slot]);
  return *exact;
}

void ModelEnvironment::observe() try {
  for (std::size_t k = 0; k < observation_laws_.size(); ++k) {
    slots_[model_.state_size() + k] = random_.pick<double>(observation_laws_[k]);
  }
  for (std::size_t i = 0; i < situation_.size(); ++i) inputs_[i] = double(situation_[i] = slots_[i]);
  allowed_ = mask_.at(situation_);
} catch (const Fault& fault) {
  throw fault.at(model_, situation_);
}

void ModelEnvironment::move_to(std::span<const Int> state) {
  std::ranges::copy(state, slots_.begin());
  observe();
}

double ModelEnvironment::state_cost() try {
  if (!cost_reads_decisions_) return value(model_.cost);
  double least = infinity;
  for (int action = 0; action < shape_.actions; ++action) {
    if (allowed_[action] == 0) continue;
    evaluator_.set_action(action, slots_);
    least = std::min(least, value(model_.cost));
  }
  return least;
} catch (const Fault& fault) {
  throw fault.under(model_, slots_).at(model_, situation_);
}

void ModelEnvironment::decide(int action) {
  if (action < 0 || action >= shape_.actions || allowed_[action] == 0) {
    throw InputError("action {} is not allowed in the state {}", action, model_.describe(situation_));
  }
  evaluator_.set_action(action, slots_);
}

template <class Move>
Environment::Step ModelEnvironment::advance(Move move) {
  Step result;
  try {
    result = move();
  } catch (const Fault& fault) {
    throw fault.under(model_, slots_).at(model_, situation_);
  }
  observe();
  return result;
}

Environment::Step ModelEnvironment::step(int action) {
  decide(action);
  return advance([this] { return model_.continuous ? jump() : slot(); });
}

Environment::Step ModelEnvironment::follow(std::span<const double> probabilities, Random& chooser) {
  if (!model_.continuous || std::ranges::count(probabilities, 1.0) == 1) return step(chooser.pick(probabilities));
  return advance([&] { return mixed_jump(probabilities, chooser); });
}

Environment::Step ModelEnvironment::slot() {
  double cost = value(model_.cost);
  for (const Event& event : model_.events) {
    if (value(event.guard) == 0) continue;
    const double probability = weight(event.weight);
    if (probability > 1 + rounding) throw Fault::above_one(event.weight);
    if (probability >= 1 || random_.uniform() < probability) cost += fire(event);
  }
  return {cost, 1};
}

double ModelEnvironment::find_rates() {
  double total = 0;
  for (std::size_t e = 0; e < rates_.size(); ++e) {
    const Event& event = model_.events[e];
    total += rates_[e] = value(event.guard) == 0 ? 0 : weight(event.weight);
  }
  return total;
}

/// The mean holding time stands for the random one, which leaves long-run averages as they are.
Environment::Step ModelEnvironment::jump() {
  const double total = find_rates();
  if (total == 0) return {value(model_.cost), 1};
  const double holding = value(model_.cost) / total;
  return {holding + fire(model_.events[random_.pick<double>(rates_, total)]), 1 / total};
}

/// An action is behind the next jump in proportion to its probability times its total rate.
Environment::Step ModelEnvironment::mixed_jump(std::span<const double> probabilities, Random& chooser) {
  const std::span<Pace> paces = paces_.at(situation_, [](std::span<Pace> row) { std::ranges::fill(row, Pace()); });
  flows_.assign(shape_.actions, 0);
  double total = 0;
  double cost = 0;
  for (int action = 0; action < shape_.actions; ++action) {
    if (probabilities[action] == 0) continue;
    Pace& pace = paces[action];
    if (pace.rate < 0) {
      decide(action);
      pace = {find_rates(), value(model_.cost)};
    }
    total += flows_[action] = probabilities[action] * pace.rate;
    cost += probabilities[action] * pace.cost;
  }
  if (total == 0) return {cost, 1};
  decide(chooser.pick<double>(flows_, total));
  const double own_total = find_rates();
  return {cost / total + fire(model_.events[random_.pick<double>(rates_, own_total)]), 1 / total};
}

double ModelEnvironment::fire(const Event& event) {
  if (event.draw) slots_.back() = draw(*event.draw);
  double cost = value(event.always.cost);
  const Outcome* picked = nullptr;
  if (!event.outcomes.empty()) {
    const double uniform = random_.uniform();
    double total = 0;
    for (const Outcome& outcome : event.outcomes) {
      total += weight(outcome.probability);
      if (picked == nullptr && uniform < total) picked = &outcome;
    }
    if (total > 1 + rounding) throw Fault::outcomes_above_one(event);
    if (picked != nullptr) cost += value(picked->cost);
  }
  changed_.clear();
  apply(event.always);
  if (picked != nullptr) apply(*picked);
  check_ranges();
  return cost;
}

Int ModelEnvironment::draw(const Draw& draw) {
  parameters_.clear();
  if (draw.law == Draw::Law::table) {
    double total = 0;
    for (const Expression& probability : draw.parameters) total += parameters_.emplace_back(weight(probability));
    if (std::abs(total - 1) > rounding) throw Fault::table_is_no_law(draw);
    return random_.pick<double>(parameters_, total);
  }
  for (const Expression& parameter : draw.parameters) {
    // Exact, since a count of trials must be whole.
    parameters_.push_back(
        draw.law == Draw::Law::binomial
            ? located(parameter, [&] { return evaluate_exactly(model_.graph, parameter.node, slots_); }).to_double()
            : value(parameter));
  }
  check_parameters(draw, parameters_);
  const double first = parameters_[0];
  if (draw.law == Draw::Law::geometric) return Int(std::log1p(-random_.uniform()) / std::log1p(-first));
  if (first == 0) return 0;
  if (draw.law == Draw::Law::poisson) return boost::random::poisson_distribution<Int>(first)(random_);
  return boost::random::binomial_distribution<Int>(Int(first), parameters_[1])(random_);
}

inline void ModelEnvironment::apply(const Outcome& effect) {
  for (const Update& update : effect.updates) {
    const int slot = int(value(update.slot));
    const Int amount = integer(update, slot);
    using enum Update::Kind;
    slots_[slot] = update.kind == set ? amount : update.kind == add ? slots_[slot] + amount : slots_[slot] - amount;
    changed_.emplace_back(slot, &update);
  }
}

inline void ModelEnvironment::check_ranges() {
  for (const auto& [slot, update] : std::views::reverse(changed_)) {
    const Variable& variable = model_.state[slot];
    if (!variable.range.contains(slots_[slot]) || std::abs(slots_[slot]) > limits::magnitude) {
      throw Fault::out_of_range(*update, variable, slots_[slot] > variable.start);
    }
  }
}

}  // namespace foster
