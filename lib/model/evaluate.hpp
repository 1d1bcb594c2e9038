#pragma once

#include <span>

#include "lib/model/graph.hpp"

namespace foster {

/// What an expression means, for any kind of number. `Domain` gives the type Number, with + - and *, and
///
///   constant(graph, node), variable(slot), integer(n)   the leaves
///   less(a, b)                                          the only way a number steers evaluation
///   floor(a), to_int(a)                                 to_int is empty off the integers
///   function(op, a, b)                                  divide, power, sqrt, exp and log
///
/// Throws ArithmeticError where the expression has no value.
template <class Domain>
typename Domain::Number evaluate(const Graph& graph, NodeId id, Domain& domain) {
  using Number = typename Domain::Number;
  const Node& node = graph[id];
  const auto operand = [&](int k) -> Number {
    const Node& child = graph[node.operands[k]];
    if (child.op == Op::constant) return domain.constant(graph, child);
    if (child.op == Op::variable) return domain.variable(child.operands[0]);
    return evaluate(graph, node.operands[k], domain);
  };
  const auto differ = [&](const Number& a, const Number& b) { return domain.less(b, a) || domain.less(a, b); };
  const auto truth = [&](bool holds) { return domain.integer(holds ? 1 : 0); };

  if (node.op == Op::constant) return domain.constant(graph, node);
  if (node.op == Op::variable) return domain.variable(node.operands[0]);
  if (node.op == Op::fault) throw ArithmeticError(graph.message(node));
  Number a = operand(0);
  if (node.op == Op::branch) return operand(differ(a, domain.integer(0)) ? 1 : 2);
  if (node.op == Op::select) {
    const std::vector<NodeId>& options = graph.options(node);
    const bool inside = !domain.less(a, domain.integer(1)) && !domain.less(domain.integer(Int(options.size())), a);
    const std::optional<Int> index = inside ? domain.to_int(a) : std::nullopt;
    return index ? evaluate(graph, options[*index - 1], domain) : operand(1);
  }
  Number b = node.operands[1] == no_node ? domain.integer(0) : operand(1);
  switch (node.op) {
    case Op::less:
      return truth(domain.less(a, b));
    case Op::less_equal:
      return truth(!domain.less(b, a));
    case Op::equal:
      return truth(!differ(a, b));
    case Op::min:
      return domain.less(b, a) ? b : a;
    case Op::max:
      return domain.less(a, b) ? b : a;
    case Op::abs:
      return domain.less(a, b) ? b - a : a;
    case Op::sign:
      return domain.less(a, b) ? domain.integer(-1) : truth(domain.less(b, a));
    case Op::floor:
      return domain.floor(a);
    case Op::mod:
      return a - b * domain.floor(domain.function(Op::divide, a, b));
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    default:
      return domain.function(node.op, a, b);
  }
}

/// Divide, power, sqrt, exp or log, in floating point and with no check.
double rounded_function(Op op, double a, double b);
/// The same with checks, if the value is a fraction.
std::optional<Rational> rational_function(Op op, const Rational& a, const Rational& b);
/// That fraction, or else the value rounded to a double.
Rational exact_function(Op op, const Rational& a, const Rational& b);

/// The exact value when slot i holds `slots[i]`.
Rational evaluate_exactly(const Graph& graph, NodeId id, std::span<const Int> slots);

/// The value in floating point. Whenever rounding could have steered it, such as a comparison of nearly equal
/// numbers, the expression is evaluated again exactly.
double evaluate_quickly(const Graph& graph, NodeId id, std::span<const Int> slots);

}  // namespace foster
