#include "lib/model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "lib/base/budget.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

/// The value as the file would write it, or nothing unless all its leaves are among `slots`.
std::optional<std::string> written(const Graph& graph, const Value& value, std::span<const Int> slots, int first) {
  if (!value.is_array()) {
    const Node& node = graph[value.node];
    const int slot = node.operands[0];
    if (node.op != Op::variable || slot < first || slot >= int(slots.size())) return std::nullopt;
    return std::to_string(slots[slot]);
  }
  std::vector<std::string> parts;
  for (const Value& element : value.elements) {
    if (const auto part = written(graph, element, slots, first)) parts.push_back(*part);
  }
  if (parts.empty()) return std::nullopt;
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace

Box hull(Box box, const Box& other) {
  if (box.empty()) return other;
  for (std::size_t i = 0; i < other.size(); ++i)
    box[i] = {std::min(box[i].min, other[i].min), std::max(box[i].max, other[i].max)};
  return box;
}

Box hull_with(Box box, std::span<const Int> point) {
  Box alone;
  for (const Int value : point) alone.push_back({value, value});
  return hull(std::move(box), alone);
}

const Variable& Model::variable(int slot) const {
  if (slot < state_size()) return state[slot];
  return slot < situation_size() ? observations[slot - state_size()] : decisions[slot - situation_size()];
}

Point Model::start() const {
  Point point(state.size());
  std::ranges::transform(state, point.begin(), &Variable::start);
  return point;
}

std::vector<int> Model::x_slots() const {
  const bool finite = is_finite();
  std::vector<int> slots;
  for (int i = 0; i < state_size(); ++i) {
    if (finite || !state[i].range.is_bounded()) slots.push_back(i);
  }
  return slots;
}

bool Model::is_finite() const { return std::ranges::all_of(state, &Range::is_bounded, &Variable::range); }

bool Model::cost_reads_decisions() const {
  const std::vector<int> slots = graph.reads(cost.node);
  return !slots.empty() && slots.back() >= situation_size();
}

bool Model::reads_state(const Expression& expression) const {
  const std::vector<int> slots = graph.reads(expression.node);
  return !slots.empty() && slots.front() < state_size();
}

int Model::action_count() const {
  return std::accumulate(decisions.begin(), decisions.end(), 1,
                         [](int count, const Variable& decision) { return count * int(decision.range.size()); });
}

void Model::set_action(int action, std::span<Int> slots) const {
  for (int i = int(decisions.size()) - 1; i >= 0; --i) {
    const Range& range = decisions[i].range;
    slots[situation_size() + i] = range.min + action % int(range.size());
    action /= int(range.size());
  }
}

std::vector<Model::JointObservation> Model::joint_observations() const {
  std::vector<JointObservation> joint{{{}, 1}};
  for (const Variable& observation : observations) {
    std::vector<JointObservation> longer;
    for (const JointObservation& prefix : joint) {
      for (Int value = 0; value <= observation.range.max; ++value) {
        if (observation.probabilities[value].is_zero()) continue;
        longer.push_back({prefix.values, prefix.probability * observation.probabilities[value]});
        longer.back().values.push_back(value);
      }
      if (longer.size() > limits::joint_observations) {
        throw OutOfBudget(fmt::format("the model has over {} joint observations", limits::joint_observations));
      }
    }
    joint = std::move(longer);
  }
  return joint;
}

std::string Model::describe(std::span<const Int> slots, int first) const {
  std::vector<std::string> parts;
  for (const auto& [key, value] : names) {
    if (const auto text = written(graph, value, slots, first)) parts.push_back(fmt::format("{} = {}", key, *text));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string Model::title() const {
  return settings.empty() ? name : fmt::format("{} with {}", name, fmt::join(settings, ", "));
}

}  // namespace foster
