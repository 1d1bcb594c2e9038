#include "lib/policy/parts.hpp"

#include <nlohmann/json.hpp>

#include "lib/policy/rule.hpp"
#include "lib/policy/table.hpp"
#include "lib/policy/threshold.hpp"
#include "lib/policy/unknown.hpp"

namespace foster {
namespace {

using nlohmann::json;

constexpr int max_nesting = 16;

/// Whether a part is a function approximation, of which a proof knows nothing.
bool is_black_box(const json& part) {
  const json& kind = part.at("kind");
  return kind == "network" || kind == "softmax" || kind == "lookahead";
}

PolicyPtr read_part(const Model& model, const json& part, const BlackBoxReader& read_black_box, int depth) {
  if (depth > max_nesting) throw InputError("policies may nest {} deep at most", max_nesting);
  const std::string kind = part.at("kind");
  const auto child = [&](const char* key) { return read_part(model, part.at(key), read_black_box, depth + 1); };
  if (kind == "rule") return std::make_shared<Rule>(model, part.at("name"), part.value("keeps observation", false));
  if (kind == "clipped") {
    Rule::Clipped clipped;
    for (const auto& [min, max] : part.at("box").get<std::vector<std::pair<Int, Int>>>())
      clipped.box.push_back({min, max});
    for (const Int action : part.at("actions"))
      clipped.actions.push_back(int(std::clamp<Int>(action, -1, model.action_count())));
    return std::make_shared<Rule>(model, std::move(clipped));
  }
  if (kind == "unknown" && !read_black_box) return std::make_shared<UnknownPolicy>();
  if (is_black_box(part) && read_black_box) return read_black_box(part, kind == "softmax" ? child("first") : nullptr);
  if (kind == "table")
    return std::make_shared<TablePolicy>(model, TablePolicy::table_from_json(model, part), child("outside"));
  if (kind == "threshold") {
    return std::make_shared<ThresholdedPolicy>(child("inner"), Threshold(model, part.at("level"), child("fallback")));
  }
  throw InputError("unknown kind of policy '{}'", kind);
}

}  // namespace

json without_black_boxes(json policy) {
  if (is_black_box(policy)) return UnknownPolicy().to_json();
  for (const char* key : {"inner", "fallback", "outside"}) {
    if (policy.contains(key)) policy[key] = without_black_boxes(std::move(policy[key]));
  }
  return policy;
}

void migrate_policy_from_version_1(json& policy) {
  std::vector<json*> open{&policy};
  while (!open.empty()) {
    json& part = *open.back();
    open.pop_back();
    if (!part.is_object()) continue;
    if (part.contains("name") && part["name"] == "greedy") part["keeps observation"] = true;
    for (const char* key : {"inner", "fallback", "outside", "first"}) {
      if (part.contains(key)) open.push_back(&part[key]);
    }
  }
}

PolicyPtr policy_from_json(const Model& model, const json& json, const BlackBoxReader& read_black_box) {
  return read_part(model, json, read_black_box, 0);
}

}  // namespace foster
