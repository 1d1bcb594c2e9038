#include "lib/learned/file.hpp"

#include <fmt/format.h>

#include "lib/base/json.hpp"
#include "lib/learned/lookahead_policy.hpp"
#include "lib/learned/network_policy.hpp"
#include "lib/learned/softmax.hpp"
#include "lib/policy/parts.hpp"

namespace foster {
namespace {

using nlohmann::json;

constexpr int format_version = 2;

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
  if (file.at("version") == 1) {
    migrate_policy_from_version_1(file.at("policy"));
  } else if (file.at("version") != format_version) {
    throw InputError("its format is version {}, and this foster reads versions 1 to {}", file.at("version").dump(),
                     format_version);
  }
  require_integers(file.at("policy"), whole_policy_fields);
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
    return std::make_shared<NetworkPolicy>(model, Actor::from_json(part.at("actor")));
  });
} catch (const json::exception& error) {
  throw InputError("{}: the policy file is cut or damaged: {}", source.name, cause_of(error));
} catch (const InputError& error) {
  throw InputError("{}: {}", source.name, error.what());
}

}  // namespace foster
