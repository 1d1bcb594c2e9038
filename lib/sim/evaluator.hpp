#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "lib/base/memo.hpp"
#include "lib/model/model.hpp"

namespace foster {

/// Evaluates a model's expressions step after step, with the values and faults of evaluate_quickly().
///
/// Once an action's decisions are folded in, most expressions are constants, or sums of whole multiples of slots.
/// The rest read few slots, so their recent values are remembered.
class Evaluator {
 public:
  /// The model must outlive this.
  explicit Evaluator(const Model& model);

  /// Writes the action's decisions into `slots`, and prepares for them.
  void set_action(int action, std::span<Int> slots);
  /// The slots must hold the decisions of the last set_action(). Throws Fault.
  double value(const Expression& expression, std::span<const Int> slots) {
    Entry& entry = entries_[expression.node];
    return entry.is_constant ? entry.constant : varying(entry, expression, slots);
  }

 private:
  struct Sum {
    Int constant = 0;
    std::vector<std::pair<int, Int>> terms;  // a slot and its coefficient
  };
  struct Form {
    std::optional<Sum> sum;
    Memo<double> memo;
  };
  struct Entry {
    NodeId folded = no_node;
    bool is_constant = false;
    double constant = 0;
    Form* form = nullptr;  // made on first use
  };
  struct Plan {
    std::vector<Entry> entries;  // for each node of the model's graph
    Point decisions;             // those folded in
  };

  Plan make_plan(std::span<const Int> slots);
  NodeId fold(NodeId id, const Plan& plan, std::span<const Int> slots);
  bool add_to(Sum& sum, NodeId id, double factor, int& nodes_left) const;
  Form& form_of(NodeId id);
  double varying(Entry& entry, const Expression& expression, std::span<const Int> slots);

  const Model& model_;
  Graph folded_;
  std::vector<Plan> plans_;  // for each action; or if that would be too large, one in which nothing is folded
  std::span<Entry> entries_;
  std::unordered_map<NodeId, Form> forms_;
};

}  // namespace foster
