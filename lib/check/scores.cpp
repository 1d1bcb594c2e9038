#include "lib/check/scores.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include "lib/check/rejected.hpp"
#include "lib/model/draw_reach.hpp"

namespace foster {

void require_exact_scores(const Model& model, const nlohmann::json& policy, bool is_asked_everywhere) {
  if (policy.at("kind") == "threshold") {
    require_exact_scores(model, policy.at("inner"), is_asked_everywhere);
    require_exact_scores(model, policy.at("fallback"), is_asked_everywhere);
  }
  if (policy.at("kind") != "rule" || model.action_count() == 1) return;
  require(model.graph[model.allow.node].exact, "`allow` may be irrational, and rules read it only to rounding");
  if (is_asked_everywhere) return;
  const std::string name = policy.at("name");
  const auto written = std::ranges::find(model.policies, name, &NamedPolicy::name);
  require(written != model.policies.end() ? model.graph[written->score.node].exact
                                          : name == "uniform" || model.graph.is_exact(),
          "the scores of " + name + " may be irrational, and are known only to rounding");
  require((name != "maxweight" && name != "greedy") || has_exact_scores(model, name == "greedy"),
          "the scores of " + name + " depend on the law of a draw, which is known only to rounding");
}

}  // namespace foster
