#include "lib/cells/symbolic.hpp"

#include <algorithm>
#include "lib/model/evaluate.hpp"
#include "lib/model/fault.hpp"

namespace foster {
namespace {

struct FormulaDomain {
  using Number = Formula;
  const Model& model;
  Probe& probe;
  const SymbolicState& state;
  std::span<const Int> slots;
  std::span<const int> supposed;
  const Formula& draw;

  Formula constant(const Graph& graph, const Node& node) {
    if (node.exact || probe.arithmetic() == Arithmetic::rounded) return graph.value(node);
    return evaluate(graph, node.operands[1], *this);
  }
  static Formula integer(Int n) { return Rational(n); }
  Formula variable(int slot) const {
    if (slot < model.state_size()) return state[slot];
    if (slot == model.draw_slot()) return draw;
    const bool is_observed = slot < model.situation_size() && std::ranges::count(supposed, slot) == 0;
    return integer(is_observed ? probe.pin(slot) : slots[slot]);
  }
  bool less(const Formula& a, const Formula& b) const {
    return a.is_constant() && b.is_constant() ? a.constant() < b.constant() : probe.is_positive(b - a);
  }
  Formula floor(const Formula& a) const { return a.is_constant() ? a.constant().floor() : Rational(probe.floor(a)); }
  std::optional<Int> to_int(const Formula& a) const { return probe.pin(a).to_int(); }

  /// Stays symbolic only where the function has a value on the whole cell.
  Formula function(Op op, const Formula& a, const Formula& b) const {
    const bool whole_power = op == Op::power && b.is_constant() && b.constant().is_integer() && b.constant() >= 0;
    const bool defined = op == Op::divide ? probe.is_positive(b) || probe.is_negative(b)
                                          : op == Op::exp || whole_power || probe.is_positive(a);
    if (defined) return Formula::apply(op, probe.simplified(a), probe.simplified(b), probe.arithmetic());
    if (op == Op::divide) throw ArithmeticError("division by zero");
    const Rational base = probe.is_negative(a) ? probe.pin(a) : 0;
    if (op == Op::power && base.is_zero() && !b.is_polynomial() && probe.is_positive(b)) return 0;
    return exact_function(op, base, probe.pin(b));
  }
};

}  // namespace

SymbolicState identity_state(const Model& model) {
  SymbolicState state;
  for (int i = 0; i < model.state_size(); ++i) state.emplace_back(Polynomial::variable(i));
  return state;
}

Symbolic::Symbolic(const Model& model, Probe& probe, int action)
    : model_(model), probe_(probe), slots_(model.slot_count()) {
  model.set_action(action, slots_);
}

void Symbolic::suppose(int slot, Int value) {
  supposed_.push_back(slot);
  slots_[slot] = value;
}

Formula Symbolic::value(const Expression& expression, const SymbolicState& state) {
  FormulaDomain domain{model_, probe_, state, slots_, supposed_, draw_};
  return located(expression, [&] { return evaluate(model_.graph, expression.node, domain); });
}

bool Symbolic::is_true(const Expression& expression, const SymbolicState& state) {
  const Formula result = value(expression, state);
  return located(expression, [&] { return probe_.is_positive(result) || probe_.is_negative(result); });
}

std::optional<Formula> if_branchless(const Model& model, Arithmetic arithmetic,
                                     const std::function<Formula(Probe&)>& work) {
  bool branches = false;
  Point start = model.start();
  start.resize(model.situation_size());
  Probe anywhere(
      Region(model),
      [&](const Test& test) {
        branches = true;
        return test.holds(start);
      },
      nullptr, arithmetic);
  Formula result = work(anywhere);
  return branches ? std::nullopt : std::optional(std::move(result));
}

}  // namespace foster
