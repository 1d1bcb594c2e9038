#include "lib/model/graph.hpp"

#include <algorithm>
#include <unordered_set>

#include "lib/model/evaluate.hpp"
#include "lib/model/limits.hpp"

namespace foster {

NodeId Graph::intern(Node node) {
  const auto [a, b, c] = node.operands;
  const auto is_exact = [this](NodeId id) { return id == no_node || nodes_[id].exact; };
  if (node.op == Op::select) {
    node.exact = is_exact(a) && std::ranges::all_of(options(node), is_exact);
  } else if (node.op >= Op::branch) {
    node.exact &= std::ranges::all_of(node.operands, is_exact);
  }
  const auto [entry, added] = ids_.try_emplace({NodeId(node.op), a, b, c}, NodeId(nodes_.size()));
  if (added) nodes_.push_back(node);
  return entry->second;
}

NodeId Graph::constant(const Rational& value) {
  const auto [entry, added] = constant_ids_.try_emplace(value, NodeId(nodes_.size()));
  if (added) {
    nodes_.push_back({Op::constant, value.is_integer(), {NodeId(constants_.size())}, value.to_double()});
    constants_.push_back(value);
  }
  return entry->second;
}

NodeId Graph::variable(int slot) { return intern({Op::variable, true, {slot}}); }

NodeId Graph::fault(std::string message) {
  messages_.push_back(std::move(message));
  return intern({Op::fault, true, {NodeId(messages_.size() - 1)}});
}

NodeId Graph::branch(NodeId condition, NodeId then, NodeId otherwise) {
  if (nodes_[condition].op == Op::fault) return condition;
  if (is_constant(condition)) {
    if (!nodes_[condition].exact) return branch(apply(Op::equal, condition, constant(0)), otherwise, then);
    return value(nodes_[condition]).is_zero() ? otherwise : then;
  }
  return intern({Op::branch, nodes_[then].integer && nodes_[otherwise].integer, {condition, then, otherwise}});
}

NodeId Graph::select(NodeId index, std::vector<NodeId> options, NodeId out_of_range) {
  if (nodes_[index].op == Op::fault) return index;
  const bool integer = std::ranges::all_of(options, [this](NodeId id) { return nodes_[id].integer; });
  options_.push_back(std::move(options));
  return intern({Op::select, integer, {index, out_of_range, NodeId(options_.size() - 1)}});
}

NodeId Graph::apply(Op op, NodeId a, NodeId b) {
  const NodeId second = b == no_node ? a : b;
  if (nodes_[a].op == Op::fault) return a;
  if (nodes_[second].op == Op::fault) return second;
  const bool rounds = op <= Op::equal || op == Op::sign || op == Op::floor;
  const bool integer = rounds || (op <= Op::multiply && nodes_[a].integer && nodes_[second].integer);
  const bool exact = op < Op::sqrt && (op != Op::power || nodes_[second].integer);
  const NodeId id = intern({.op = op, .integer = integer, .operands = {a, b, no_node}, .exact = exact});
  exact_ &= exact;
  if (!is_constant(a) || !is_constant(second)) return id;
  if (const auto known = folded_.find(id); known != folded_.end()) return known->second;
  return folded_[id] = folded(id);
}

NodeId Graph::folded(NodeId id) try {
  constexpr NodeId largest_origin = 1000;
  const Rational result = evaluate_exactly(*this, id, {});
  if (result.bits() > limits::constant_bits) return fault("a constant has too many digits to hold exactly");
  const Node node = nodes_[id];
  const Node a = nodes_[node.operands[0]];
  const Node b = node.operands[1] == no_node ? a : nodes_[node.operands[1]];
  if (node.exact || (a.exact && b.exact && rational_function(node.op, value(a), value(b)))) return constant(result);
  const NodeId size = 1 + std::max(a.operands[2], 0) + std::max(b.operands[2], 0);
  if (node.integer || size > largest_origin) {
    taken_as_exact_.emplace_back(size > largest_origin ? no_node : id, result);
    return constant(result);
  }
  nodes_.push_back(
      {Op::constant, result.is_integer(), {NodeId(constants_.size()), id, size}, result.to_double(), false});
  constants_.push_back(result);
  return NodeId(nodes_.size() - 1);
} catch (const ArithmeticError& error) {
  return fault(error.what());
}

const Rational& Graph::take_as_exact(NodeId constant) {
  const Node& node = nodes_[constant];
  if (!node.exact) taken_as_exact_.emplace_back(node.operands[1], value(node));
  return value(node);
}

std::vector<int> Graph::reads(NodeId id) const {
  std::vector<int> slots;
  std::unordered_set<NodeId> seen{no_node};
  for (std::vector<NodeId> open{id}; !open.empty();) {
    const NodeId next = open.back();
    open.pop_back();
    if (!seen.insert(next).second) continue;
    const Node& node = nodes_[next];
    if (node.op == Op::variable) {
      slots.push_back(node.operands[0]);
    } else if (node.op == Op::select) {
      open.push_back(node.operands[0]);
      open.insert(open.end(), options(node).begin(), options(node).end());
    } else if (node.op != Op::constant && node.op != Op::fault) {
      open.insert(open.end(), node.operands.begin(), node.operands.end());
    }
  }
  std::ranges::sort(slots);
  return slots;
}

}  // namespace foster
