#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/model/graph.hpp"
#include "lib/model/scope.hpp"
#include "lib/model/source.hpp"

namespace foster {

/// Values of the state variables; or of those and then the observations, which is called a situation.
using Point = std::vector<Int>;

/// The integers from `min` to `max`. An end that is plus or minus `unbounded` is absent.
struct Range {
  static constexpr Int unbounded = Int(1) << 62;
  Int min = -unbounded;
  Int max = unbounded;

  bool has_min() const { return min > -unbounded; }
  bool has_max() const { return max < unbounded; }
  bool is_bounded() const { return has_min() && has_max(); }
  bool contains(Int value) const { return min <= value && value <= max; }
  Int clip(Int value) const { return value < min ? min : value > max ? max : value; }
  /// Of a bounded range.
  Int size() const { return max - min + 1; }
  friend bool operator==(const Range&, const Range&) = default;
};

/// A range for each state variable.
using Box = std::vector<Range>;

/// The least box that holds both. An empty one holds nothing.
Box hull(Box box, const Box& other);

/// The least box that holds this one and a point.
Box hull_with(Box box, std::span<const Int> point);

/// |x|_1 and |x|_2^2, given the slots of x.
inline double norm_at(std::span<const int> x_slots, std::span<const Int> state) {
  double sum = 0;
  for (const int i : x_slots) sum += std::abs(double(state[i]));
  return sum;
}
inline double squared_norm(std::span<const int> x_slots, std::span<const Int> state) {
  double sum = 0;
  for (const int i : x_slots) sum += double(state[i]) * double(state[i]);
  return sum;
}

/// One integer of the state, the observations or the decisions.
struct Variable {
  std::string name;  // with its indices: "q[2]"
  Range range;
  Int start = 0;                        // of state
  std::vector<Rational> probabilities;  // of an observation
};

/// A node of the model's graph, and where the file wrote it.
struct Expression {
  NodeId node = no_node;
  Place place;
};

struct Update {
  enum class Kind : std::uint8_t { set, add, subtract };
  Kind kind = Kind::set;
  Expression slot;  // of the state variable that changes
  Expression value;
};

struct Draw {
  enum class Law : std::uint8_t { poisson, geometric, binomial, table };
  Law law = Law::table;
  std::vector<Expression> parameters;
  Place place;
};

/// One of the results of an event that exclude each other.
struct Outcome {
  Expression probability;
  Expression cost;
  std::vector<Update> updates;
};

/// When the guard holds, the event fires at rate or with probability `weight`. It then draws, pays `always.cost`,
/// and picks at most one of `outcomes`, whose cost it also pays. The updates of `always` come first.
struct Event {
  Expression guard;
  Expression weight;
  std::optional<Draw> draw;
  Outcome always;
  std::vector<Outcome> outcomes;
};

/// The rules that every model has, in the order of Rule::Kind.
inline constexpr std::array<std::string_view, 3> built_in_rules{"maxweight", "greedy", "uniform"};

struct NamedPolicy {
  enum class Kind : std::uint8_t { maximize, minimize, weight };
  std::string name;
  Kind kind = Kind::minimize;
  Expression score;
};

/// A Markov decision process on a lattice, with every range unrolled and every constant exact.
///
/// Expressions read slots: the state, then the observations, then the decisions, then one for an event's draw.
struct Model {
  std::string name;
  std::string description;
  Source source;
  std::vector<std::string> settings;  // each "name=value", as given to --set

  std::string measure;  // if not empty, what it pays in place of the costs in its text
  bool continuous = false;
  Graph graph;
  std::vector<Variable> state, observations, decisions;
  Expression cost;
  Expression allow;
  std::vector<Event> events;
  std::vector<NamedPolicy> policies;
  /// The parameters and variables, for expressions given later.
  std::vector<std::pair<std::string, Value>> names;

  int state_size() const { return int(state.size()); }
  int situation_size() const { return int(state.size() + observations.size()); }
  int draw_slot() const { return situation_size() + int(decisions.size()); }
  int slot_count() const { return draw_slot() + 1; }
  const Variable& variable(int slot) const;

  Point start() const;
  /// The slots of the vector x: the unbounded state, or all of it when none is unbounded.
  std::vector<int> x_slots() const;
  bool is_finite() const;
  int unbounded_count() const { return is_finite() ? 0 : int(x_slots().size()); }
  bool cost_reads_decisions() const;
  bool reads_state(const Expression& expression) const;

  /// How far a sum of probabilities may pass 1: not at all, unless the model has irrational numbers.
  double rounding_slack() const { return graph.is_exact() ? 0 : 1e-12; }

  int action_count() const;
  /// Writes the decisions of the action-th action, in lexicographic order, into their slots.
  void set_action(int action, std::span<Int> slots) const;

  struct JointObservation {
    Point values;
    Rational probability;
  };
  /// Those of positive probability, in lexicographic order. Throws OutOfBudget past limits::joint_observations.
  std::vector<JointObservation> joint_observations() const;

  /// "q = [3, 0], at = 1" for the variables in `slots`, from slot `first` on.
  std::string describe(std::span<const Int> slots, int first = 0) const;
  /// The name and the settings.
  std::string title() const;
};

}  // namespace foster
