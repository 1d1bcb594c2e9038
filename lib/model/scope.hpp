#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lib/model/graph.hpp"
#include "lib/model/syntax.hpp"

namespace foster {

/// What an expression lowers to: one node, or a nested array of them.
struct Value {
  NodeId node = no_node;
  std::vector<Value> elements;
  bool is_array() const { return node == no_node; }
};

/// The names in force, which turn parse trees into nodes of a graph. Ranges are unrolled here.
class Scope {
 public:
  explicit Scope(Graph& graph) : graph_(graph) {}

  /// Throws InputError if the name is invalid or taken. `assignable` marks state, whose leaves are variables.
  void define(const std::string& name, const Place& place, Value value, bool assignable = false);
  /// Runs `body` with one more name, which hides any other of that spelling.
  void with(const std::string& name, NodeId node, const std::function<void()>& body);
  /// Runs `body` once for each combination of the ranges, with their names defined.
  void for_each(std::span<const Syntax> ranges, const std::function<void()>& body);

  Value lower(const Syntax& syntax);
  NodeId number(const Syntax& syntax);
  /// An expression for the slot of the state variable that `syntax` names.
  NodeId slot(const Syntax& syntax);

  void require_constant(NodeId node, const Place& place) const;
  /// The value of a node that must be known when the file is read.
  const Rational& constant(NodeId node, const Place& place) const;
  Int integer(NodeId node, const Place& place) const;

 private:
  struct Binding {
    std::string name;
    Value value;
    bool assignable = false;
  };
  void count_pieces(const Value& value, const Place& place);
  const Binding& find(const Syntax& name) const;
  Value element(const Value& array, const Syntax& syntax, std::span<const NodeId> indices);
  Value select(NodeId index, const std::vector<Value>& options, NodeId out_of_range, const Place& place);
  Value indexed(const Value& array, const Syntax& syntax);
  NodeId chain(const Syntax& syntax);
  NodeId binary(std::string_view symbol, NodeId a, NodeId b);
  NodeId call(const Syntax& syntax);
  NodeId reduce(const Syntax& call);
  NodeId fold(std::string_view symbol, std::span<const NodeId> nodes);
  NodeId truth(NodeId node);

  Graph& graph_;
  std::deque<Binding> bindings_;  // whose elements stay in place as an index binds more
  std::int64_t unrolled_ = 0, pieces_ = 0;
};

}  // namespace foster
