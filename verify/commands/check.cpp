#include "lib/check/check.hpp"

#include <fmt/format.h>

#include "lib/base/files.hpp"
#include "lib/base/format.hpp"
#include "solvers/certify/drift.hpp"
#include "verify/commands/commands.hpp"

namespace foster::commands {
namespace {

std::string subject(const Certificate& certificate) {
  const bool of_drift = !certificate.lyapunov.empty();
  if (!certificate.policy.empty()) {
    const Json policy = Json::parse(certificate.policy);
    return policy.contains("name") ? policy["name"].get<std::string>()
                                   : "the " + policy["kind"].get<std::string>() + " policy in the file";
  }
  const std::string everyone = of_drift || certificate.claimed.infinite ? "any" : "optimal";
  return certificate.threshold ? fmt::format("{}, thresholded at {:g}", everyone, *certificate.threshold) : everyone;
}

void report_claim(Draft& draft, const Certificate& certificate) {
  const Conclusion& claim = certificate.claimed;
  draft.say("model", Model{.name = certificate.model.name, .settings = certificate.settings}.title());
  draft.say("policy", subject(certificate));
  draft.say("measure", certificate.measure);
  draft["cost"] = to_json(claim.cost);
  draft["infinite"] = claim.infinite;
  if (claim.infinite || claim.cost.lower || claim.cost.upper)
    draft.line("cost", claim.infinite ? "infinite" : proved_text(claim.cost));
  draft["growth"] = to_json(claim.growth);
  if (claim.growth.lower) draft.line("growth", proved_text(claim.growth));
  for (std::size_t k = 0; k < claim.at.size(); ++k) {
    draft["at"].push_back(to_json(claim.at[k]));
    draft.line(fmt::format("V({})", fmt::join(certificate.at[k], ", ")), proved_text(claim.at[k]));
  }
  if (certificate.lyapunov.empty()) return;
  draft.say("lyapunov", certificate.lyapunov);
  draft["epsilon"] = claim.epsilon ? to_json_below(*claim.epsilon) : Json();
  draft["constant"] = claim.constant ? to_json_above(*claim.constant) : Json();
  draft.line("drift", claim.epsilon
                          ? "at most " + drift_bound_text(claim.epsilon->to_double(), claim.constant->to_double())
                          : "does not fall along a reachable ray");
}

}  // namespace

Answer run_check(const Arguments& arguments) {
  const Budget budget = arguments.budget();
  if (arguments.has("--set")) throw InputError("check takes its settings from the certificate, not from --set");
  std::filesystem::path path = arguments.subject;
  if (std::filesystem::is_directory(path)) path /= "certificate";
  Draft draft(arguments, nullptr);
  try {
    const Certificate certificate = read_certificate({path.string(), read_file(path)});
    check_certificate(certificate, budget);
    draft["valid"] = true;
    draft.line("certificate", "valid");
    report_claim(draft, certificate);
    return draft.finish(answered);
  } catch (const Rejected& error) {
    draft["valid"] = false;
    draft.line("certificate", "NOT valid");
    draft.say("reason", error.what());
    return draft.finish(unexpected);
  }
}

}  // namespace foster::commands
