#include "lib/model/load.hpp"

#include <algorithm>
#include <filesystem>

#include "lib/base/files.hpp"

namespace foster {
namespace {

Place start_of(const std::string& text, const std::string& origin) {
  return {std::make_shared<const Source>(Source{origin, text})};
}

/// A scope with the model's parameters and state.
Scope state_scope(const Model& model, Graph& graph, const Place& place) {
  Scope scope(graph);
  for (const auto& [name, value] : model.names) {
    const Value* leaf = &value;
    while (!leaf->elements.empty()) leaf = &leaf->elements.front();
    const bool is_variable = !leaf->is_array() && graph[leaf->node].op == Op::variable;
    if (!is_variable || graph[leaf->node].operands[0] < model.state_size())
      scope.define(name, place, value, is_variable);
  }
  return scope;
}

}  // namespace

Model load_model(const std::string& path_or_name, const std::vector<std::string>& settings) {
  std::error_code ignored;
  const bool is_file = std::filesystem::exists(path_or_name, ignored) && !std::filesystem::is_directory(path_or_name);
  if (is_file || path_or_name.find_first_of("/.") != std::string::npos) {
    return parse_model({path_or_name, read_file(path_or_name)}, settings);
  }
  std::vector<std::string> names;
  for (const EmbeddedFile& file : catalogue()) {
    if (file.name == path_or_name) return parse_model({path_or_name, std::string(file.text)}, settings);
    names.emplace_back(file.name);
  }
  throw InputError("no file or catalogue model is called '{}'{}", path_or_name, suggest(path_or_name, names));
}

Expression parse_state_expression(Model& model, const std::string& text, const std::string& origin) {
  const Place place = start_of(text, origin);
  return {state_scope(model, model.graph, place).number(parse_expression(text, place)), place};
}

Point parse_state(const Model& model, const std::string& text, const std::string& origin) {
  const Place place = start_of(text, origin);
  Graph graph = model.graph;
  Scope scope = state_scope(model, graph, place);
  Point state = model.start();
  const std::function<void(const Value&, const Value&, const Place&)> assign = [&](const Value& target,
                                                                                   const Value& value,
                                                                                   const Place& at) {
    if (target.is_array() != value.is_array() || target.elements.size() != value.elements.size()) {
      at.fail("expected {}", target.is_array() ? fmt::format("an array of {}", target.elements.size()) : "a number");
    }
    for (std::size_t i = 0; i < target.elements.size(); ++i) assign(target.elements[i], value.elements[i], at);
    if (target.is_array()) return;
    if (graph[target.node].op == Op::fault) at.fail("{}", graph.message(graph[target.node]));
    const int slot = graph[target.node].operands[0];
    if (graph[target.node].op != Op::variable) at.fail("only state variables can be given a value here");
    state[slot] = scope.integer(value.node, at);
    if (!model.state[slot].range.contains(state[slot])) {
      at.fail("{} is outside the range of {}", state[slot], model.state[slot].name);
    }
  };
  for (const Syntax& assignment : parse_assignments(text, place)) {
    if (assignment.text != "=") assignment.place.fail("expected '='");
    assign(scope.lower(assignment.children[0]), scope.lower(assignment.children[1]), assignment.children[1].place);
  }
  return state;
}

}  // namespace foster
