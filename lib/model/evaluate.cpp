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

struct Rounded {
  double value = 0;
  bool exact = false;  // an integer that no rounding has touched

  double size = std::abs(value);  // of the terms that it was summed from, to which its error is in proportion

  static Rounded from(double value, bool whole, double terms = 0) {
    const bool is_exact = whole && std::abs(value) < 0x1p53;
    return {value, is_exact, std::max(std::abs(value), is_exact ? 0 : terms)};
  }
  bool is_exact_zero() const { return exact && value == 0; }
  friend Rounded operator+(Rounded a, Rounded b) {
    return from(a.value + b.value, a.exact && b.exact, a.size + b.size);
  }
  friend Rounded operator-(Rounded a, Rounded b) {
    return from(a.value - b.value, a.exact && b.exact, a.size + b.size);
  }
  friend Rounded operator*(Rounded a, Rounded b) {
    return from(a.value * b.value, (a.exact && b.exact) || a.is_exact_zero() || b.is_exact_zero(), a.size * b.size);
  }
};

struct QuickDomain {
  using Number = Rounded;
  std::span<const Int> slots;
  bool doubtful = false;

  static Rounded constant(const Graph& /*graph*/, const Node& node) {
    return Rounded::from(node.approximate, node.integer);
  }
  Rounded variable(int slot) const { return integer(slots[slot]); }
  static Rounded integer(Int n) { return {double(n), true}; }
  void doubt_near_tie(Rounded a, Rounded b) {
    if (!a.exact || !b.exact) doubtful |= !(std::abs(a.value - b.value) > 1e-9 + 1e-12 * (a.size + b.size));
  }
  bool less(Rounded a, Rounded b) {
    doubt_near_tie(a, b);
    return a.value < b.value;
  }
  Rounded floor(Rounded a) {
    doubt_near_tie(a, {std::round(a.value), true});
    return Rounded::from(std::floor(a.value), true);
  }
  std::optional<Int> to_int(Rounded a) {
    const Rounded whole = floor(a);
    return whole.value == a.value ? std::optional(Int(a.value)) : std::nullopt;
  }
  Rounded function(Op op, Rounded a, Rounded b) {
    doubt_near_tie(op == Op::divide ? b : a, integer(0));
    const double result = rounded_function(op, a.value, b.value);
    if (!std::isfinite(result)) throw ArithmeticError("not finite");
    const bool closed = op == Op::divide ? result == std::floor(result) : op == Op::power && b.value >= 0;
    return Rounded::from(result, (closed && a.exact && b.exact) || (a.is_exact_zero() && result == 0),
                         op == Op::divide ? a.size / std::abs(b.value) : 0);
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

std::optional<Rational> rational_function(Op op, const Rational& a, const Rational& b) {
  if (op == Op::divide) return a / b;
  if (op == Op::power && b.is_integer()) {
    if (!b.to_int()) throw ArithmeticError("a power too large to hold");
    return a.pow(*b.to_int());
  }
  if (op == Op::power && a.sign() < 0) throw ArithmeticError("a fractional power of a negative number");
  if (op == Op::sqrt && a.sign() < 0) throw ArithmeticError("the square root of a negative number");
  if (op == Op::log && a.sign() <= 0) throw ArithmeticError("the logarithm of a number that is not positive");
  if (op == Op::sqrt) return a.root(2);
  if (op == Op::exp) return a.is_zero() ? std::optional(Rational(1)) : std::nullopt;
  if (op == Op::log) return a == 1 ? std::optional(Rational()) : std::nullopt;
  if (a.is_zero() || a == 1) return a.pow(b.sign());
  const std::optional<Int> degree = b.denominator().to_int();
  const std::optional<Rational> root = degree ? a.root(*degree) : std::nullopt;
  return root ? rational_function(op, *root, b * *degree) : std::nullopt;
}

Rational exact_function(Op op, const Rational& a, const Rational& b) {
  const std::optional<Rational> exact = rational_function(op, a, b);
  return exact ? *exact : Rational(rounded_function(op, a.to_double(), b.to_double()));
}

Rational evaluate_exactly(const Graph& graph, NodeId id, std::span<const Int> slots) {
  ExactDomain domain{slots};
  return evaluate(graph, id, domain);
}

double evaluate_quickly(const Graph& graph, NodeId id, std::span<const Int> slots) {
  try {
    QuickDomain domain{slots};
    const Rounded result = evaluate(graph, id, domain);
    domain.doubt_near_tie(result, QuickDomain::integer(0));
    if (!domain.doubtful && std::isfinite(result.value)) return result.value;
  } catch (const ArithmeticError&) {
    // Rounding may have caused it. If not, the exact evaluation names the cause.
  }
  const double value = evaluate_exactly(graph, id, slots).to_double();
  if (!std::isfinite(value)) throw ArithmeticError("a number too large to hold");
  return value;
}

}  // namespace foster
