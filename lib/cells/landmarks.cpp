#include "lib/cells/landmarks.hpp"

#include <algorithm>
#include <cmath>

#include "lib/model/evaluate.hpp"
#include "lib/model/limits.hpp"

namespace foster {

Landmarks::Landmarks(const Model& model) : model_(&model) {
  for (const Variable& variable : model.state) reach_.push_back({variable.start, variable.start});
}

void Landmarks::note(int variable, double position) {
  const auto far = double(limits::magnitude);
  const Int at = std::llround(std::clamp(position, -far, far));
  if (variable >= model_->state_size() || !model_->state[variable].range.contains(at)) return;
  reach_[variable] = {std::min(reach_[variable].min, at), std::max(reach_[variable].max, at)};
}

void Landmarks::merge(const Landmarks& other) {
  for (int i = 0; i < int(reach_.size()); ++i) {
    note(i, double(other.reach_[i].min));
    note(i, double(other.reach_[i].max));
  }
}

void Landmarks::note_sign_changes(const Formula& compared, std::span<const Range> box) {
  Point near(box.size());
  for (int i = 0; i < model_->situation_size(); ++i) near[i] = box[i].clip(model_->variable(i).start);
  std::vector<int> variables = compared.variables();
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  for (const int i : variables) {
    if (i >= model_->state_size()) break;
    if (compared.is_affine()) {
      note(i, double(near[i]) - compared.at(near) / compared.polynomial().coefficient(Monomial(i)).to_double());
    } else {
      scan([&](const Point& point) { return compared.at(point); }, near, i, box[i]);
    }
  }
}

void Landmarks::note_comparisons() {
  const Graph& graph = model_->graph;
  Point start(model_->slot_count());
  std::ranges::copy(model_->start(), start.begin());
  model_->set_action(0, start);
  for (NodeId id = 0; id < NodeId(graph.size()); ++id) {
    const Node& node = graph[id];
    if (node.op < Op::less || node.op > Op::mod) continue;
    // The steps of a floor go on for ever, so only the first counts.
    const auto compared = [&](const Point& point) {
      try {
        const double a = evaluate_quickly(graph, node.operands[0], point);
        const double b = node.operands[1] == no_node ? 0 : evaluate_quickly(graph, node.operands[1], point);
        return node.op == Op::floor ? std::abs(a) - 1 : node.op == Op::mod ? std::abs(a) - std::abs(b) : a - b;
      } catch (const ArithmeticError&) {
        return 0.0;
      }
    };
    for (const int slot : graph.reads(id)) {
      if (slot < model_->state_size()) scan(compared, start, slot, model_->state[slot].range);
    }
  }
}

/// Looks at distances that grow by an eighth. A sign that still changes at the end is periodic, and no landmark.
void Landmarks::scan(const std::function<double(const Point&)>& compared, Point point, int variable,
                     const Range& range) {
  constexpr Int horizon = 1'000'000'000'000;
  const Int from = point[variable];
  for (const Int direction : {1, -1}) {
    point[variable] = from;
    double last = compared(point);
    Int changed_at = 0;
    for (Int distance = 1; distance < limits::magnitude; distance += 1 + distance / 8) {
      point[variable] = from + direction * distance;
      if (!range.contains(point[variable])) break;
      const double value = compared(point);
      if ((value > 0 && last < 0) || (value < 0 && last > 0)) changed_at = distance;
      if (value != 0) last = value;
    }
    if (changed_at < horizon) note(variable, double(from + direction * changed_at));
  }
}

}  // namespace foster
