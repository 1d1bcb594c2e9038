#include "lib/policy/table.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lib/model/state_space_json.hpp"

namespace foster {
namespace {

using nlohmann::json;

void require(bool holds, std::string_view part) {
  if (!holds) throw InputError("the table's {} do not fit the model", part);
}

}  // namespace

void PolicyTable::push_back(const Choice* choice) {
  if (choice == nullptr) return choice_of.push_back(no_choice);
  const auto [entry, added] = numbers.try_emplace(*choice, std::int32_t(choices.size()));
  if (added) choices.push_back(*choice);
  choice_of.push_back(entry->second);
}

TablePolicy::TablePolicy(const Model& model, PolicyTable table, PolicyPtr outside)
    : model_(model),
      state_size_(model.state_size()),
      table_(std::move(table)),
      outside_(std::move(outside)),
      mask_(model) {}

StateIndex TablePolicy::find(std::span<const Int> state) {
  const StateSpace& space = *table_.space;
  if (!space.lines().contains(state)) return no_state;
  const Int position = state[space.axis()];
  if (last_ == nullptr || last_->line != space.lines().line(state) || !last_->positions.contains(position))
    last_ = space.segment(state);
  return last_ == nullptr ? no_state : last_->first + StateIndex(position - last_->positions.min);
}

/// Looking inward shortens each unbounded variable's distance from its start by a quarter, but never to 0, which would
/// make a queue seem empty.
StateIndex TablePolicy::find_choice(std::span<const Int> state) {
  const auto has_choice = [&](StateIndex index) {
    return index != no_state && table_.choice_of[index] != PolicyTable::no_choice;
  };
  if (const StateIndex index = find(state); has_choice(index)) return index;
  if (!table_.looks_inward) return no_state;
  Point nearer(state.begin(), state.begin() + state_size_);
  for (Point last; last != nearer;) {
    last = nearer;
    for (const int i : model_.x_slots()) nearer[i] -= (nearer[i] - model_.state[i].start) / 4;
    if (const StateIndex index = find(nearer); has_choice(index)) return index;
  }
  return no_state;
}

void TablePolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  const StateIndex state = find_choice(situation);
  const std::span<const Int> seen = situation.subspan(state_size_);
  const auto observation = std::ranges::lower_bound(table_.observations, seen, std::ranges::lexicographical_compare,
                                                    [](const Point& values) { return std::span<const Int>(values); });
  if (state == no_state || observation == table_.observations.end() || !std::ranges::equal(*observation, seen)) {
    return outside_->probabilities(situation, out);
  }
  const double* chosen =
      &table_.choices[table_.choice_of[state]][(observation - table_.observations.begin()) * out.size()];
  const std::span<const std::uint8_t> allowed = mask_.at(situation);
  double total = 0;
  for (std::size_t a = 0; a < out.size(); ++a) total += out[a] = allowed[a] != 0 ? chosen[a] : 0;
  if (total == 0) return outside_->probabilities(situation, out);
  for (double& probability : out) probability /= total;
}

void TablePolicy::add_landmarks(std::span<const Int> situation, Landmarks& landmarks) {
  outside_->add_landmarks(situation, landmarks);
  for (int i = 0; i < state_size_; ++i) {
    landmarks.note(i, double(table_.space->box()[i].min));
    landmarks.note(i, double(table_.space->box()[i].max));
  }
}

Conduct TablePolicy::conduct() {
  if (table_.looks_inward) return {};
  Conduct result = outside_->conduct();
  result.exempt = hull(result.exempt, table_.space->box());
  return result;
}

json TablePolicy::to_json() const {
  std::vector<std::array<std::int32_t, 2>> runs;
  for (const std::int32_t choice : table_.choice_of) {
    if (runs.empty() || runs.back()[0] != choice) runs.push_back({choice, 0});
    ++runs.back()[1];
  }
  return {{"kind", "table"},
          {"states", space_to_json(*table_.space)},
          {"runs", runs},
          {"observations", table_.observations},
          {"choices", table_.choices},
          {"inward", table_.looks_inward},
          {"outside", outside_->to_json()}};
}

PolicyTable TablePolicy::table_from_json(const Model& model, const json& json) {
  PolicyTable table{space_from_json(json.at("states")), json.at("observations"), json.at("choices")};
  table.looks_inward = json.value("inward", false);
  require(table.space && table.space->dimension() == model.state_size(), "states");
  require(std::ranges::adjacent_find(table.observations, std::greater_equal()) == table.observations.end(),
          "observations");
  for (const Point& seen : table.observations) {
    require(std::ranges::equal(model.observations, seen,
                               [](const Variable& variable, Int value) { return variable.range.contains(value); }),
            "observations");
  }
  for (const PolicyTable::Choice& choice : table.choices) {
    require(choice.size() == table.observations.size() * model.action_count(), "choices");
    require(std::ranges::all_of(choice, [](double p) { return 0 <= p && p <= 1; }), "probabilities");
  }
  for (const auto& [choice, length] : json.at("runs").get<std::vector<std::pair<Int, Int>>>()) {
    require(PolicyTable::no_choice <= choice && choice < std::ssize(table.choices), "runs");
    require(0 < length && length <= table.space->size() - std::ssize(table.choice_of), "runs");
    table.choice_of.insert(table.choice_of.end(), length, std::int32_t(choice));
  }
  require(std::ssize(table.choice_of) == table.space->size(), "runs");
  return table;
}

}  // namespace foster
