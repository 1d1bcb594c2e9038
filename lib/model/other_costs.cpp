#include "lib/model/other_costs.hpp"

#include <fmt/format.h>

#include "lib/model/load.hpp"

namespace foster {

Model with_only_cost(Model model, const std::string& cost, const std::string& origin) {
  model.cost = parse_cost_expression(model, cost, origin);
  model.measure = cost;
  const NodeId nothing = model.graph.constant(0);
  for (Event& event : model.events) {
    event.always.cost.node = nothing;
    for (Outcome& outcome : event.outcomes) outcome.cost.node = nothing;
  }
  return model;
}

std::string sum_over_x(const Model& model, const char* before, const char* after) {
  std::vector<std::string> terms;
  for (const int i : model.x_slots()) terms.push_back(before + model.state[i].name + after);
  return fmt::format("{}", fmt::join(terms, " + "));
}

Model with_potential(Model model, const Expression& potential) {
  // Events take turns within a slot, so the first sees s and the last sees s'.
  const Expression one{model.graph.constant(1), potential.place};
  const auto paying = [&](NodeId price) { return Event{one, one, {}, {one, {price, potential.place}}}; };
  model.events.insert(model.events.begin(),
                      paying(model.graph.apply(Op::subtract, model.graph.constant(0), potential.node)));
  model.events.push_back(paying(potential.node));
  return model;
}

}  // namespace foster
