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
  constant,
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
  /// False once a root, exponential, logarithm or fractional power was used: those are known only to rounding.
  bool is_exact() const { return exact_; }

 private:
  NodeId intern(const Node& node);

  std::vector<Node> nodes_;
  std::vector<Rational> constants_;
  std::vector<std::string> messages_;
  std::vector<std::vector<NodeId>> options_;
  std::unordered_map<Rational, NodeId, Hash> constant_ids_;
  std::unordered_map<std::array<NodeId, 4>, NodeId, Hash> ids_;
  bool exact_ = true;
};

}  // namespace foster
