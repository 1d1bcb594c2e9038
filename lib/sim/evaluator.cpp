#include "lib/sim/evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "lib/model/evaluate.hpp"
#include "lib/model/fault.hpp"

namespace foster {
namespace {

constexpr std::size_t max_entries = 1 << 18;     // of all plans
constexpr std::size_t memo_bytes = 1 << 16;      // of one expression
constexpr std::size_t all_memo_bytes = 1 << 26;  // of all of them

}  // namespace

Evaluator::Evaluator(const Model& model)
    : model_(model),
      folded_(model.graph),
      plans_(model.action_count() * model.graph.size() <= max_entries ? model.action_count() : 1) {}

void Evaluator::set_action(int action, std::span<Int> slots) {
  Plan& plan = plans_[plans_.size() > 1 ? action : 0];
  if (plan.decisions.empty()) {
    model_.set_action(action, slots);
    if (plan.entries.empty()) plan = make_plan(slots);
  }
  for (int slot = model_.situation_size(); const Int decision : plan.decisions) slots[slot++] = decision;
  entries_ = plan.entries;
}

Evaluator::Plan Evaluator::make_plan(std::span<const Int> slots) {
  Plan plan;
  if (plans_.size() > 1) plan.decisions.assign(&slots[model_.situation_size()], &slots[model_.draw_slot()]);
  for (NodeId id = 0; id < NodeId(model_.graph.size()); ++id) {
    const NodeId folded = plans_.size() > 1 ? fold(id, plan, slots) : id;
    const double constant = folded_[folded].approximate;
    plan.entries.push_back({folded, folded_.is_constant(folded) && std::isfinite(constant), constant});
  }
  return plan;
}

/// A node with the decisions replaced by their values. Its operands come before it, so the plan has them.
NodeId Evaluator::fold(NodeId id, const Plan& plan, std::span<const Int> slots) {
  const Node& node = model_.graph[id];
  const auto operand = [&](int k) {
    return node.operands[k] == no_node ? no_node : plan.entries[node.operands[k]].folded;
  };
  if (node.op == Op::constant || node.op == Op::fault) return id;
  if (node.op == Op::variable) {
    const int slot = node.operands[0];
    return model_.situation_size() <= slot && slot < model_.draw_slot() ? folded_.constant(slots[slot]) : id;
  }
  if (node.op == Op::branch) return folded_.branch(operand(0), operand(1), operand(2));
  if (node.op != Op::select) return folded_.apply(node.op, operand(0), operand(1));

  std::vector<NodeId> options = model_.graph.options(node);
  for (NodeId& option : options) option = plan.entries[option].folded;
  if (!folded_.is_constant(operand(0))) return folded_.select(operand(0), std::move(options), operand(1));
  const Int index = folded_.value(folded_[operand(0)]).to_int().value_or(0);
  return 1 <= index && index <= std::ssize(options) ? options[index - 1] : operand(1);
}

/// Adds `factor` times a node, unless that is not a short sum with small whole coefficients.
bool Evaluator::add_to(Sum& sum, NodeId id, double factor, int& nodes_left) const {
  const Node& node = folded_[id];
  if (!node.integer || --nodes_left < 0 || !(std::abs(factor) < 1e9)) return false;
  const auto [a, b, unused] = node.operands;
  switch (node.op) {
    case Op::constant:
      if (!(std::abs(node.approximate) < 1e6)) return false;
      sum.constant += Int(factor * node.approximate);
      return true;
    case Op::variable:
      sum.terms.emplace_back(a, Int(factor));
      return true;
    case Op::add:
    case Op::subtract:
      return add_to(sum, a, factor, nodes_left) && add_to(sum, b, node.op == Op::add ? factor : -factor, nodes_left);
    case Op::multiply:
      if (folded_.is_constant(a)) return add_to(sum, b, factor * folded_[a].approximate, nodes_left);
      return folded_.is_constant(b) && add_to(sum, a, factor * folded_[b].approximate, nodes_left);
    default:
      return false;
  }
}

Evaluator::Form& Evaluator::form_of(NodeId id) {
  if (const auto known = forms_.find(id); known != forms_.end()) return known->second;
  const std::size_t bytes = std::min(memo_bytes, all_memo_bytes / (plans_.size() * model_.graph.size()));
  Form form{Sum(), {folded_.reads(id), 1, bytes}};
  if (int nodes_left = 1000; !add_to(*form.sum, id, 1, nodes_left)) form.sum.reset();
  return forms_.emplace(id, std::move(form)).first->second;
}

double Evaluator::varying(Entry& entry, const Expression& expression, std::span<const Int> slots) {
  if (entry.form == nullptr) [[unlikely]] {
    entry.form = &form_of(entry.folded);
  }
  if (const std::optional<Sum>& sum = entry.form->sum) {
    WideInt total = sum->constant;
    for (const auto& [slot, coefficient] : sum->terms) total += WideInt(coefficient) * slots[slot];
    if (total == Int(total)) return double(Int(total));
  }
  // The expression as written, since folding may change which of two faults comes first.
  return entry.form->memo.at(slots, [&](std::span<double> row) {
    row[0] = located(expression, [&] { return evaluate_quickly(model_.graph, expression.node, slots); });
  })[0];
}

}  // namespace foster
