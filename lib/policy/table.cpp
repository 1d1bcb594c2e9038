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
    : state_size_(model.state_size()), table_(std::move(table)), outside_(std::move(outside)), mask_(model) {}

StateIndex TablePolicy::find(std::span<const Int> state) {
  const StateSpace& space = *table_.space;
  if (!space.lines().contains(state)) return no_state;
  const Int position = state[space.axis()];
  if (last_ == nullptr || last_->line != space.lines().line(state) || !last_->positions.contains(position))
    last_ = space.segment(state);
  return last_ == nullptr ? no_state : last_->first + StateIndex(position - last_->positions.min);
}

void TablePolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  const StateIndex state = find(situation);
  const std::span<const Int> seen = situation.subspan(state_size_);
  const auto observation = std::ranges::lower_bound(table_.observations, seen, std::ranges::lexicographical_compare,
                                                    [](const Point& values) { return std::span<const Int>(values); });
  if (state == no_state || table_.choice_of[state] == PolicyTable::no_choice ||
      observation == table_.observations.end() || !std::ranges::equal(*observation, seen)) {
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
          {"outside", outside_->to_json()}};
}

PolicyTable TablePolicy::table_from_json(const Model& model, const json& json) {
  PolicyTable table{space_from_json(json.at("states")), json.at("observations"), json.at("choices")};
  require(table.space && table.space->dimension() == model.state_size(), "states");
  require(std::ranges::is_sorted(table.observations), "observations");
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
