#include "lib/model/evaluate.hpp"

#include <algorithm>
#include <cmath>

namespace foster {
namespace {

struct ExactDomain {
  using Number = Rational;
  std::span<const Int> slots;

  static Rational constant(const Graph& graph, const Node& node) { return graph.value(node); }
  Rational variable(int slot) const { return slots[slot]; }
  static Rational integer(Int n) { return n; }
  static bool less(const Rational& a, const Rational& b) { return a < b; }
  static Rational floor(const Rational& a) { return a.floor(); }
  static std::optional<Int> to_int(const Rational& a) { return a.to_int(); }
  static Rational function(Op op, const Rational& a, const Rational& b) { return exact_function(op, a, b); }
};

struct QuickDomain {
  using Number = double;
  std::span<const Int> slots;
  bool doubtful = false;

  static double constant(const Graph& /*graph*/, const Node& node) { return node.approximate; }
  double variable(int slot) const { return double(slots[slot]); }
  static double integer(Int n) { return double(n); }
  void doubt_near_tie(double a, double b) { doubtful |= a != b && !(std::abs(a - b) > 1e-9 + 1e-12 * std::abs(a)); }
  bool less(double a, double b) {
    doubt_near_tie(a, b);
    return a < b;
  }
  double floor(double a) {
    doubt_near_tie(a, std::round(a));
    return std::floor(a);
  }
  static std::optional<Int> to_int(double a) { return a == double(Int(a)) ? std::optional(Int(a)) : std::nullopt; }
  double function(Op op, double a, double b) {
    doubt_near_tie(op == Op::divide ? b : a, 0);
    const double result = rounded_function(op, a, b);
    if (!std::isfinite(result)) throw ArithmeticError("not finite");
    return result;
  }
};

}  // namespace

double rounded_function(Op op, double a, double b) {
  switch (op) {
    case Op::divide:
      return a / b;
    case Op::power:
      return b == 2 ? a * a : std::pow(a, b);
    case Op::sqrt:
      return std::sqrt(a);
    case Op::exp:
      return std::exp(a);
    default:
      return std::log(a);
  }
}

Rational exact_function(Op op, const Rational& a, const Rational& b) {
  if (op == Op::divide) return a / b;
  if (op == Op::power && b.is_integer()) {
    if (!b.to_int()) throw ArithmeticError("a power too large to hold");
    return a.pow(*b.to_int());
  }
  if (op == Op::power && a.sign() < 0) throw ArithmeticError("a fractional power of a negative number");
  if (op == Op::sqrt && a.sign() < 0) throw ArithmeticError("the square root of a negative number");
  if (op == Op::log && a.sign() <= 0) throw ArithmeticError("the logarithm of a number that is not positive");
  return Rational(rounded_function(op, a.to_double(), b.to_double()));
}

Rational evaluate_exactly(const Graph& graph, NodeId id, std::span<const Int> slots) {
  ExactDomain domain{slots};
  return evaluate(graph, id, domain);
}

double evaluate_quickly(const Graph& graph, NodeId id, std::span<const Int> slots) {
  try {
    QuickDomain domain{slots};
    const double value = evaluate(graph, id, domain);
    domain.doubt_near_tie(value, 0);
    if (!domain.doubtful && std::isfinite(value)) return value;
  } catch (const ArithmeticError&) {
    // Rounding may have caused it. If not, the exact evaluation names the cause.
  }
  const double value = evaluate_exactly(graph, id, slots).to_double();
  if (!std::isfinite(value)) throw ArithmeticError("a number too large to hold");
  return value;
}

}  // namespace foster
