#include "lib/policy/file.hpp"

#include <fmt/format.h>

#include <set>

#include "lib/base/json.hpp"
#include "lib/lookahead/lookahead_policy.hpp"
#include "lib/policy/network_policy.hpp"
#include "lib/policy/parts.hpp"
#include "lib/policy/softmax.hpp"

namespace foster {
namespace {

using nlohmann::json;

constexpr int format_version = 1;

/// What a policy depends on. The ranges of the state are left out, so that a buffer's size may change.
json signature(const Model& model) {
  const auto with_ranges = [](const std::vector<Variable>& variables) {
    std::vector<std::string> names;
    for (const auto& variable : variables) {
      names.push_back(fmt::format("{} in {}..{}", variable.name, variable.range.min, variable.range.max));
    }
    return names;
  };
  std::vector<std::string> state;
  for (const Variable& variable : model.state) state.push_back(variable.name);
  return {
      {"state", state}, {"observations", with_ranges(model.observations)}, {"decisions", with_ranges(model.decisions)}};
}

/// Checks the fields that hold integers, which the JSON library would round without a word. 1.0 becomes 1.
void require_integers(json& value, const std::string& field = "") {
  static const std::set<std::string> fields{"runs",  "observations", "states", "nodes",
                                            "parts", "radius",       "power",  "state_inputs"};
  if (value.is_number() && !field.empty()) {
    const auto number = value.get<double>();
    if (number != std::floor(number) || std::abs(number) > 0x1p62)
      throw InputError("'{}' holds whole numbers, not {}", field, number);
    if (value.is_number_float()) value = Int(number);
  }
  for (auto item = value.begin(); value.is_structured() && item != value.end(); ++item)
    require_integers(*item, value.is_object() && fields.contains(item.key()) ? item.key() : field);
}

}  // namespace

std::string save_policy(const Model& model, const Policy& policy) {
  const json file{{"format", "foster-policy"},
                  {"version", format_version},
                  {"model", model.title()},
                  {"variables", signature(model)},
                  {"policy", policy.to_json()}};
  return file.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

PolicyPtr load_policy(const Model& model, const Source& source) try {
  json file = parse_json(source.text);
  if (!file.is_object() || file.value("format", "") != "foster-policy") throw InputError("this is not a policy file");
  if (file.at("version") != format_version) {
    throw InputError("its format is version {}, and this foster reads version {}", file.at("version").dump(),
                     format_version);
  }
  require_integers(file.at("policy"));
  const json expected = signature(model);
  for (const auto& [key, names] : expected.items()) {
    const std::vector<std::string> saved = file.at("variables").at(key);
    if (names != saved) {
      throw InputError("it was saved for {}, with {} ({}), but {} has ({})", file.value("model", "another model"), key,
                       fmt::join(saved, ", "), model.title(), fmt::join(names.get<std::vector<std::string>>(), ", "));
    }
  }
  return policy_from_json(model, file.at("policy"), [&](const json& part, PolicyPtr first) -> PolicyPtr {
    if (first) return std::make_shared<SoftmaxPolicy>(model, std::move(first), part);
    if (part.at("kind") == "lookahead") return std::make_shared<LookaheadPolicy>(model, part);
    Actor actor = Actor::from_json(part.at("actor"));
    if (actor.network().inputs() != model.situation_size() || actor.network().outputs() != model.action_count())
      throw InputError("the network does not fit the model");
    return std::make_shared<NetworkPolicy>(model, std::move(actor));
  });
} catch (const json::exception& error) {
  throw InputError("{}: the policy file is cut or damaged: {}", source.name, error.what());
} catch (const InputError& error) {
  throw InputError("{}: {}", source.name, error.what());
}

}  // namespace foster
