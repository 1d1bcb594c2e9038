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

PolicyPtr read_part(const Model& model, const json& part, const NetworkReader& read_network, int depth) {
  if (depth > max_nesting) throw InputError("policies may nest {} deep at most", max_nesting);
  const std::string kind = part.at("kind");
  const auto child = [&](const char* key) { return read_part(model, part.at(key), read_network, depth + 1); };
  if (kind == "rule") return std::make_shared<Rule>(model, part.at("name"));
  if (kind == "unknown" && !read_network) return std::make_shared<UnknownPolicy>();
  if (kind == "network" && read_network) return read_network(part);
  if (kind == "table")
    return std::make_shared<TablePolicy>(model, TablePolicy::table_from_json(model, part), child("outside"));
  if (kind == "threshold") {
    return std::make_shared<ThresholdedPolicy>(child("inner"), Threshold(model, part.at("level"), child("fallback")));
  }
  throw InputError("unknown kind of policy '{}'", kind);
}

}  // namespace

PolicyPtr policy_from_json(const Model& model, const json& json, const NetworkReader& read_network) {
  return read_part(model, json, read_network, 0);
}

}  // namespace foster
