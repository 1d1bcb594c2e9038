#include "lib/model/load.hpp"

#include <algorithm>
#include <filesystem>

#include "lib/base/files.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

Place start_of(const std::string& text, const std::string& origin) {
  return {std::make_shared<const Source>(Source{origin, text})};
}

/// A scope with the model's parameters, and the variables of its first `slots` slots.
Scope scope_of(const Model& model, int slots, Graph& graph, const Place& place) {
  Scope scope(graph);
  for (const auto& [name, value] : model.names) {
    const Value* leaf = &value;
    while (!leaf->elements.empty()) leaf = &leaf->elements.front();
    const bool is_variable = !leaf->is_array() && graph[leaf->node].op == Op::variable;
    if (!is_variable || graph[leaf->node].operands[0] < slots) scope.define(name, place, value, is_variable);
  }
  return scope;
}

}  // namespace

Model load_model(const std::string& path_or_name, const std::vector<std::string>& settings) {
  std::error_code ignored;
  const bool is_file =
      std::filesystem::exists(path_or_name, ignored) && !std::filesystem::is_directory(path_or_name, ignored);
  if (is_file || path_or_name.find_first_of("/.") != std::string::npos) {
    return parse_model({path_or_name, read_file(path_or_name, limits::file_bytes)}, settings);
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
  return {scope_of(model, model.state_size(), model.graph, place).number(parse_expression(text, place)), place};
}

Expression parse_cost_expression(Model& model, const std::string& text, const std::string& origin) {
  const Place place = start_of(text, origin);
  return {scope_of(model, model.draw_slot(), model.graph, place).number(parse_expression(text, place)), place};
}

std::map<int, Int> parse_values(const Model& model, const std::string& text, const std::string& origin, int slots) {
  const Place place = start_of(text, origin);
  Graph graph = model.graph;
  Scope scope = scope_of(model, slots, graph, place);
  std::map<int, Int> values;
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
    if (graph[target.node].op != Op::variable) at.fail("only variables can be given a value here");
    values[slot] = scope.integer(value.node, at);
    if (!model.variable(slot).range.contains(values[slot])) {
      at.fail("{} is outside the range of {}", values[slot], model.variable(slot).name);
    }
  };
  for (const Syntax& assignment : parse_assignments(text, place)) {
    if (assignment.text != "=") assignment.place.fail("expected '='");
    assign(scope.lower(assignment.children[0]), scope.lower(assignment.children[1]), assignment.children[1].place);
  }
  return values;
}

Point parse_state(const Model& model, const std::string& text, const std::string& origin) {
  Point state = model.start();
  for (const auto& [slot, value] : parse_values(model, text, origin, model.state_size())) state[slot] = value;
  return state;
}

}  // namespace foster
