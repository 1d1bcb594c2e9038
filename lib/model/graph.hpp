#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "lib/base/hash.hpp"
#include "lib/number/rational.hpp"

namespace foster {

enum class Op : std::uint8_t {
  constant,  // if its value is rounded, operands[1] is the expression that it came from, and operands[2] its size
  variable,  // operands[0] is its slot
  fault,     // an error that counts only if evaluation gets here
  branch,    // if operands[0] is not 0 then operands[1], else operands[2]
  select,    // the operands[0]-th of options(), counted from 1; otherwise operands[1], a fault
  less,
  less_equal,
  equal,
  min,
  max,
  abs,
  sign,
  floor,
  mod,
  add,
  subtract,
  multiply,
  divide,
  power,
  sqrt,
  exp,
  log,
};

using NodeId = std::int32_t;
inline constexpr NodeId no_node = -1;

struct Node {
  Op op = Op::constant;
  bool integer = false;  // whether every value it can take is known to be an integer
  std::array<NodeId, 3> operands{no_node, no_node, no_node};
  double approximate = 0;  // of a constant
  bool exact = true;       // false if a root, an exponential, a logarithm or a fractional power may round it
};

/// Expressions over numbered variables, with equal subexpressions shared and constant ones folded exactly.
class Graph {
 public:
  NodeId constant(const Rational& value);
  NodeId variable(int slot);
  NodeId fault(std::string message);
  NodeId branch(NodeId condition, NodeId then, NodeId otherwise);
  NodeId select(NodeId index, std::vector<NodeId> options, NodeId out_of_range);
  /// Any op from `less` on.
  NodeId apply(Op op, NodeId a, NodeId b = no_node);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }
  bool is_constant(NodeId id) const { return nodes_[id].op == Op::constant; }
  const Rational& value(const Node& constant) const { return constants_[constant.operands[0]]; }
  const std::string& message(const Node& fault) const { return messages_[fault.operands[0]]; }
  const std::vector<NodeId>& options(const Node& select) const { return options_[select.operands[2]]; }
  /// The slots that an expression may read, in increasing order.
  std::vector<int> reads(NodeId id) const;
  /// Whether every node is exact.
  bool is_exact() const { return exact_; }
  /// The value of a constant that will shape the model, so that its rounding cannot be undone later.
  const Rational& take_as_exact(NodeId constant);
  /// The expressions whose rounded values have shaped the model, with those values. A proof must confirm them, and
  /// cannot if one is no_node.
  const std::vector<std::pair<NodeId, Rational>>& taken_as_exact() const { return taken_as_exact_; }

 private:
  NodeId intern(Node node);
  NodeId folded(NodeId id);

  std::vector<Node> nodes_;
  std::vector<Rational> constants_;
  std::vector<std::string> messages_;
  std::vector<std::vector<NodeId>> options_;
  std::unordered_map<Rational, NodeId, Hash> constant_ids_;
  std::unordered_map<std::array<NodeId, 4>, NodeId, Hash> ids_;
  std::unordered_map<NodeId, NodeId> folded_;
  std::vector<std::pair<NodeId, Rational>> taken_as_exact_;
  bool exact_ = true;
};

}  // namespace foster
