#include "lib/model/scope.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "lib/model/limits.hpp"

namespace foster {
namespace {

using Kind = Syntax::Kind;

const std::map<std::string_view, Op> binary_operations{
    {"+", Op::add},  {"-", Op::subtract},    {"*", Op::multiply}, {"/", Op::divide}, {"^", Op::power},
    {"<", Op::less}, {"<=", Op::less_equal}, {"==", Op::equal},   {"min", Op::min},  {"max", Op::max}};
const std::map<std::string_view, Op> unary_functions{{"abs", Op::abs},   {"sign", Op::sign}, {"floor", Op::floor},
                                                     {"sqrt", Op::sqrt}, {"exp", Op::exp},   {"log", Op::log}};
const std::map<std::string_view, std::string_view> reductions{
    {"sum", "+"}, {"all", "and"}, {"any", "or"}, {"min", "min"}, {"max", "max"}};
const std::vector<std::string> function_names{"if",   "min", "max", "abs", "sign", "floor", "mod",
                                              "sqrt", "exp", "log", "sum", "all",  "any"};

void flatten(const Value& value, std::vector<NodeId>& nodes) {
  if (!value.is_array()) nodes.push_back(value.node);
  for (const Value& element : value.elements) flatten(element, nodes);
}

NodeId scalar(const Value& value, const Syntax& syntax) {
  if (!value.is_array()) return value.node;
  if (syntax.kind == Kind::array) syntax.place.fail("expected a number, not an array");
  syntax.place.fail("'{0}' is an array here; pick an element, as in {0}[1]", syntax.text);
}

}  // namespace

void Scope::define(const std::string& name, const Place& place, Value value, bool assignable) {
  if (!is_valid_name(name)) place.fail("'{}' cannot be a name: use letters, digits and _, and no keyword", name);
  if (std::ranges::count(bindings_, name, &Binding::name) > 0) place.fail("the name '{}' is already taken", name);
  bindings_.push_back({name, std::move(value), assignable});
}

void Scope::with(const std::string& name, NodeId node, const std::function<void()>& body) {
  bindings_.push_back({name, {node}});
  body();
  bindings_.pop_back();
}

void Scope::for_each(std::span<const Syntax> ranges, const std::function<void()>& body) {
  if (ranges.empty()) return body();
  const Syntax& range = ranges.front();
  const Int first = integer(number(range.children[0]), range.children[0].place);
  const Int last = integer(number(range.children[1]), range.children[1].place);
  unrolled_ += std::max<Int>(0, last - first + 1);
  if (unrolled_ > limits::unrolled) range.place.fail("a model's ranges may unroll to {} terms", limits::unrolled);
  for (Int i = first; i <= last; ++i) with(range.text, graph_.constant(i), [&] { for_each(ranges.subspan(1), body); });
}

void Scope::require_constant(NodeId node, const Place& place) const {
  if (graph_[node].op == Op::fault) place.fail("{}", graph_.message(graph_[node]));
  if (!graph_.is_constant(node)) place.fail("this must be a constant: it may use only parameters and loop variables");
}

const Rational& Scope::constant(NodeId node, const Place& place) const {
  require_constant(node, place);
  return graph_.take_as_exact(node);
}

Int Scope::integer(NodeId node, const Place& place) const {
  const Rational& value = constant(node, place);
  if (!value.is_integer()) place.fail("expected an integer, not {:g}", value.to_double());
  if (value.abs() > limits::magnitude) place.fail("an integer may be {} at most in size", limits::magnitude);
  return *value.to_int();
}

const Scope::Binding& Scope::find(const Syntax& name) const {
  std::vector<std::string> known;
  for (const Binding& binding : std::views::reverse(bindings_)) {
    if (binding.name == name.text) return binding;
  }
  std::ranges::transform(bindings_, std::back_inserter(known), &Binding::name);
  name.place.fail("unknown name '{}'{}", name.text, suggest(name.text, known));
}

NodeId Scope::number(const Syntax& syntax) { return scalar(lower(syntax), syntax); }

void Scope::count_pieces(const Value& value, const Place& place) {
  if (++pieces_ > limits::pieces) place.fail("a model's expressions may unroll to {} pieces", limits::pieces);
  for (const Value& element : value.elements) count_pieces(element, place);
}

Value Scope::lower(const Syntax& syntax) {
  count_pieces(syntax.kind == Kind::name ? find(syntax).value : Value(), syntax.place);
  switch (syntax.kind) {
    case Kind::number:
      if (const auto value = Rational::parse(syntax.text)) return {graph_.constant(*value)};
      syntax.place.fail("the number {} is out of range", syntax.text);
    case Kind::name:
      return find(syntax).value;
    case Kind::array: {
      Value array;
      for (const Syntax& child : syntax.children) array.elements.push_back(lower(child));
      return array;
    }
    case Kind::index:
      if (syntax.children[0].kind == Kind::name) return indexed(find(syntax.children[0]).value, syntax);
      return indexed(lower(syntax.children[0]), syntax);
    case Kind::call:
      return {call(syntax)};
    case Kind::prefix:
      return {binary(syntax.text == "not" ? "==" : syntax.text, graph_.constant(0), number(syntax.children[0]))};
    case Kind::chain:
      return {chain(syntax)};
    default:
      syntax.place.fail("a range belongs at the start of sum, all, any, min or max");
  }
}

NodeId Scope::slot(const Syntax& syntax) {
  const Syntax& name = syntax.kind == Kind::index ? syntax.children[0] : syntax;
  if (name.kind != Kind::name || !find(name).assignable) {
    name.place.fail("only state variables can be updated, and '{}' is not one", name.text);
  }
  Value slots = find(name).value;
  const std::function<void(Value&)> to_slots = [&](Value& value) {
    if (!value.is_array()) value.node = graph_.constant(graph_[value.node].operands[0]);
    std::ranges::for_each(value.elements, to_slots);
  };
  to_slots(slots);
  return scalar(syntax.kind == Kind::index ? indexed(slots, syntax) : slots, syntax);
}

Value Scope::indexed(const Value& array, const Syntax& syntax) {
  std::vector<NodeId> indices;
  for (const Syntax& index : std::span(syntax.children).subspan(1)) indices.push_back(number(index));
  return element(array, syntax, indices);
}

Value Scope::element(const Value& array, const Syntax& syntax, std::span<const NodeId> indices) {
  if (indices.empty()) {
    if (array.is_array()) count_pieces(array, syntax.place);
    return array;
  }
  if (!array.is_array()) syntax.place.fail("'{}' has too many indices here", syntax.text);
  const NodeId index = indices.front();
  const auto size = Int(array.elements.size());
  if (graph_.is_constant(index)) {
    const Rational position = graph_.take_as_exact(index);
    if (position.is_integer() && position >= 1 && position <= size) {
      return element(array.elements[*position.to_int() - 1], syntax, indices.subspan(1));
    }
    return {graph_.fault(fmt::format("index {:g} of '{}' is outside 1..{}", position.to_double(), syntax.text, size))};
  }
  std::vector<Value> options;
  for (const Value& option : array.elements) options.push_back(element(option, syntax, indices.subspan(1)));
  const NodeId fault = graph_.fault(fmt::format("an index of '{}' is outside 1..{}", syntax.text, size));
  return select(index, options, fault, syntax.place);
}

Value Scope::select(NodeId index, const std::vector<Value>& options, NodeId out_of_range, const Place& place) {
  if (std::ranges::none_of(options, &Value::is_array)) {
    std::vector<NodeId> nodes(options.size());
    std::ranges::transform(options, nodes.begin(), &Value::node);
    return {graph_.select(index, std::move(nodes), out_of_range)};
  }
  Value array;
  const std::size_t length = options.front().elements.size();
  if (!std::ranges::all_of(options, [&](const Value& row) { return row.elements.size() == length; })) {
    place.fail("rows picked by a varying index must have one length");
  }
  for (std::size_t k = 0; k < length; ++k) {
    std::vector<Value> column(options.size());
    std::ranges::transform(options, column.begin(), [k](const Value& row) { return row.elements[k]; });
    array.elements.push_back(select(index, column, out_of_range, place));
  }
  return array;
}

NodeId Scope::truth(NodeId node) {
  const Op op = graph_[node].op;
  if (op == Op::less || op == Op::less_equal || op == Op::equal) return node;
  return graph_.branch(node, graph_.constant(1), graph_.constant(0));
}

NodeId Scope::binary(std::string_view symbol, NodeId a, NodeId b) {
  if (symbol == "and") return graph_.branch(a, truth(b), graph_.constant(0));
  if (symbol == "or") return graph_.branch(a, graph_.constant(1), truth(b));
  if (symbol == ">") return graph_.apply(Op::less, b, a);
  if (symbol == ">=") return graph_.apply(Op::less_equal, b, a);
  if (symbol == "!=") return graph_.apply(Op::equal, graph_.apply(Op::equal, a, b), graph_.constant(0));
  return graph_.apply(binary_operations.at(symbol), a, b);
}

/// Joins halves, so that a long sum makes a shallow graph.
NodeId Scope::fold(std::string_view symbol, std::span<const NodeId> nodes) {
  if (nodes.size() == 1) return symbol == "and" || symbol == "or" ? truth(nodes[0]) : nodes[0];
  const std::size_t half = nodes.size() / 2;
  const NodeId left = half == 1 ? nodes[0] : fold(symbol, nodes.first(half));
  return binary(symbol, left, fold(symbol, nodes.subspan(half)));
}

NodeId Scope::chain(const Syntax& syntax) {
  if (syntax.children.size() > limits::chain) {
    syntax.place.fail("an expression may join {} terms at most; use sum(...)", limits::chain);
  }
  NodeId left = number(syntax.children[0]);
  std::vector<NodeId> comparisons;  // a < b < c means a < b and b < c
  for (const Syntax& infix : std::span(syntax.children).subspan(1)) {
    const NodeId right = number(infix.children[0]);
    left = binary(infix.text, left, right);
    if (infix.text.find_first_of("<>=") != std::string::npos) comparisons.push_back(std::exchange(left, right));
  }
  return comparisons.empty() ? left : fold("and", comparisons);
}

NodeId Scope::call(const Syntax& syntax) {
  if (reductions.contains(syntax.text)) return reduce(syntax);
  if (std::ranges::count(function_names, syntax.text) == 0) {
    syntax.place.fail("unknown function '{}'{}", syntax.text, suggest(syntax.text, function_names));
  }
  const std::size_t wanted = syntax.text == "if" ? 3 : syntax.text == "mod" ? 2 : 1;
  if (syntax.children.size() != wanted) {
    syntax.place.fail("{} takes {} argument{}, not {}", syntax.text, wanted, wanted == 1 ? "" : "s",
                      syntax.children.size());
  }
  std::vector<NodeId> arguments;
  for (const Syntax& child : syntax.children) arguments.push_back(number(child));
  if (wanted == 3) return graph_.branch(arguments[0], arguments[1], arguments[2]);
  if (wanted == 2) return graph_.apply(Op::mod, arguments[0], arguments[1]);
  return graph_.apply(unary_functions.at(syntax.text), arguments[0]);
}

NodeId Scope::reduce(const Syntax& call) {
  const auto body = std::ranges::find_if(call.children, [](const Syntax& child) { return child.kind != Kind::range; });
  if (body == call.children.end()) call.place.fail("{} needs an expression after its ranges", call.text);
  std::vector<NodeId> terms;
  for_each({call.children.begin(), body}, [&] {
    for (auto argument = body; argument != call.children.end(); ++argument) flatten(lower(*argument), terms);
  });
  if (!terms.empty()) return fold(reductions.at(call.text), terms);
  if (call.text == "min" || call.text == "max") return graph_.fault(call.text + " of an empty range");
  return graph_.constant(call.text == "all" ? 1 : 0);
}

}  // namespace foster
