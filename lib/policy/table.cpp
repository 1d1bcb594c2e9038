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
  std::int32_t number = no_choice;
  if (choice != nullptr) {
    const auto [entry, added] = numbers.try_emplace(*choice, std::int32_t(choices.size()));
    if (added) choices.push_back(*choice);
    number = entry->second;
  }
  if (runs.empty() || runs.back().choice != number) runs.push_back({number, size()});
  ++runs.back().end;
}

TablePolicy::TablePolicy(const Model& model, PolicyTable table, PolicyPtr outside)
    : model_(model),
      state_size_(model.state_size()),
      table_(std::move(table)),
      outside_(std::move(outside)),
      mask_(model) {}

const PolicyTable::Choice* TablePolicy::choice_at(std::span<const Int> state) {
  const StateSpace& space = *table_.space;
  if (!space.lines().contains(state)) return nullptr;
  const Int position = state[space.axis()];
  if (last_ == nullptr || last_->line != space.lines().line(state) || !last_->positions.contains(position))
    last_ = space.segment(state);
  if (last_ == nullptr) return nullptr;
  const StateIndex index = last_->first + StateIndex(position - last_->positions.min);
  const std::vector<PolicyTable::Run>& runs = table_.runs;
  if (runs[last_run_].end <= index || (last_run_ > 0 && index < runs[last_run_ - 1].end))
    last_run_ = std::ranges::upper_bound(runs, index, {}, &PolicyTable::Run::end) - runs.begin();
  return runs[last_run_].choice == PolicyTable::no_choice ? nullptr : &table_.choices[runs[last_run_].choice];
}

/// Looking inward shortens each unbounded variable's distance from its start by a quarter, but never to 0, which would
/// make a queue seem empty.
const PolicyTable::Choice* TablePolicy::choice_near(std::span<const Int> state) {
  const PolicyTable::Choice* choice = choice_at(state);
  if (choice != nullptr || !table_.looks_inward) return choice;
  Point nearer(state.begin(), state.begin() + state_size_);
  for (Point last; choice == nullptr && last != nearer; choice = choice_at(nearer)) {
    last = nearer;
    for (const int i : model_.x_slots()) nearer[i] -= (nearer[i] - model_.state[i].start) / 4;
  }
  return choice;
}

void TablePolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  const PolicyTable::Choice* choice = choice_near(situation);
  const std::span<const Int> seen = situation.subspan(state_size_);
  const auto observation = std::ranges::lower_bound(table_.observations, seen, std::ranges::lexicographical_compare,
                                                    [](const Point& values) { return std::span<const Int>(values); });
  if (choice == nullptr || observation == table_.observations.end() || !std::ranges::equal(*observation, seen)) {
    return outside_->probabilities(situation, out);
  }
  const double* chosen = &(*choice)[(observation - table_.observations.begin()) * out.size()];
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
  StateIndex first = 0;
  for (const auto& [choice, end] : table_.runs) runs.push_back({choice, end - std::exchange(first, end)});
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
    require(0 < length && length <= table.space->size() - table.size(), "runs");
    table.runs.push_back({std::int32_t(choice), table.size() + StateIndex(length)});
  }
  require(table.size() == table.space->size(), "runs");
  return table;
}

}  // namespace foster
