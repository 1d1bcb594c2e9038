#include "lib/model/draw_reach.hpp"

#include <algorithm>

#include "lib/model/law.hpp"

namespace foster {
namespace {

bool may_be_rounded(const Model& model, const Draw& draw) {
  if (draw.law != Draw::Law::binomial) return draw.law != Draw::Law::table;
  const Node& trials = model.graph[draw.parameters[0].node];
  if (trials.op == Op::variable) return model.variable(trials.operands[0]).range.max > largest_exact_binomial;
  return trials.op != Op::constant || model.graph.value(trials) > largest_exact_binomial;
}

/// Follows some draws of one step into the slots that they reach.
class DrawReach {
 public:
  explicit DrawReach(const Model& model) : model_(model), graph_(model.graph), reached_(model.slot_count()) {}

  /// Takes in the next event, and its draw if that `counts`. False unless the state stays affine in the draws, and no
  /// guard or chance depends on them.
  bool follow(const Event& event, bool counts) {
    bool affine = !reads(event.guard.node) && !reads(event.weight.node);
    reached_[model_.draw_slot()] = counts;
    for (const Outcome& outcome : event.outcomes) affine &= !reads(outcome.probability.node);
    affine &= follow(event.always);
    for (const Outcome& outcome : event.outcomes) affine &= follow(outcome);
    return affine;
  }

  bool changes_law(const Event& event) const {
    return event.draw &&
           std::ranges::any_of(event.draw->parameters, [this](const Expression& each) { return reads(each.node); });
  }

  bool keeps_mean_affine(const Draw& draw) const {
    const bool is_binomial = draw.law == Draw::Law::binomial && !reads(draw.parameters[1].node);
    return (is_binomial || draw.law == Draw::Law::poisson) && is_affine(draw.parameters[0].node);
  }

  bool keeps_prices_affine(const Event& event) const {
    return is_affine(event.always.cost.node) &&
           std::ranges::all_of(event.outcomes, [this](const Outcome& each) { return is_affine(each.cost.node); });
  }

  const std::vector<bool>& reached() const { return reached_; }

  /// Whether greedy's cost of a state, which is a minimum if it depends on the decisions, is affine in the draws.
  bool keeps_cost_affine() const {
    if (!model_.cost_reads_decisions()) return is_affine(model_.cost.node);
    return !reads(model_.cost.node) && !reads(model_.allow.node);
  }

 private:
  bool follow(const Outcome& outcome) {
    return std::ranges::all_of(outcome.updates, [this](const Update& update) {
      if (reads(update.slot.node) || !is_affine(update.value.node)) return false;
      if (!reads(update.value.node)) return true;
      const Node& slot = graph_[update.slot.node];
      for (int i = 0; i < model_.state_size(); ++i) {
        if (slot.op != Op::constant || graph_.value(slot) == i) reached_[i] = true;
      }
      return true;
    });
  }

  bool reads(NodeId id) const {
    return std::ranges::any_of(graph_.reads(id), [this](int slot) { return reached_[slot]; });
  }

  bool is_affine(NodeId id) const {
    if (!reads(id)) return true;
    const Op op = graph_[id].op;
    const auto [a, b, c] = graph_[id].operands;
    if (op == Op::add || op == Op::subtract) return is_affine(a) && is_affine(b);
    if (op == Op::multiply) return reads(a) ? !reads(b) && is_affine(a) : is_affine(b);
    if (op == Op::branch) return !reads(a) && is_affine(b) && is_affine(c);
    return op == Op::variable;
  }

  const Model& model_;
  const Graph& graph_;
  std::vector<bool> reached_;
};

}  // namespace

bool has_exact_scores(const Model& model, bool of_cost) {
  std::optional<DrawReach> reach;
  for (const Event& event : model.events) {
    if (!reach || model.continuous) reach.emplace(model);
    if (reach->changes_law(event) || !reach->follow(event, event.draw && may_be_rounded(model, *event.draw)))
      return false;
    if (of_cost && !reach->keeps_cost_affine()) return false;
  }
  return true;
}

bool may_have_open_laws(const Model& model) {
  const auto is_unbounded = [&](int slot) {
    return slot < model.state_size() && !model.state[slot].range.is_bounded();
  };
  return std::ranges::any_of(model.events, [&](const Event& event) {
    return event.draw && std::ranges::any_of(model.graph.reads(event.draw->parameters[0].node), is_unbounded);
  });
}

std::optional<DrawEffects> affine_effects(const Model& model, std::size_t event) {
  DrawReach reach(model);
  std::vector<bool> events(model.events.size());
  for (std::size_t e = event; e < (model.continuous ? event + 1 : events.size()); ++e) {
    const Event& next = model.events[e];
    events[e] = e == event || reach.changes_law(next);
    if (events[e] && !reach.keeps_mean_affine(*next.draw)) return std::nullopt;
    if (!reach.follow(next, events[e]) || !reach.keeps_prices_affine(next)) return std::nullopt;
  }
  return DrawEffects{events, reach.reached()};
}

}  // namespace foster
