#include "lib/check/check.hpp"

#include <fmt/format.h>

#include "lib/base/files.hpp"
#include "lib/base/format.hpp"
#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"

namespace foster::cli {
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

void report_claim(Answer& answer, const Certificate& certificate) {
  const Conclusion& claim = certificate.claimed;
  answer.say("model", Model{.name = certificate.model.name, .settings = certificate.settings}.title());
  answer.say("policy", subject(certificate));
  answer["cost"] = to_json(claim.cost);
  answer["infinite"] = claim.infinite;
  if (claim.infinite || claim.cost.lower || claim.cost.upper)
    answer.line("cost", claim.infinite ? "infinite" : proved_text(claim.cost));
  answer["growth"] = to_json(claim.growth);
  if (claim.growth.lower) answer.line("growth", proved_text(claim.growth));
  for (std::size_t k = 0; k < claim.at.size(); ++k) {
    answer["at"].push_back(to_json(claim.at[k]));
    answer.line(fmt::format("V({})", fmt::join(certificate.at[k], ", ")), proved_text(claim.at[k]));
  }
  if (certificate.lyapunov.empty()) return;
  answer.say("lyapunov", certificate.lyapunov);
  answer["epsilon"] = claim.epsilon ? Json(claim.epsilon->to_double()) : Json();
  answer["constant"] = claim.constant ? Json(claim.constant->to_double()) : Json();
  answer.line("drift", claim.epsilon ? drift_text(claim.epsilon->to_double(), claim.constant->to_double())
                                     : "does not fall along a reachable ray");
}

}  // namespace

int run_check(const Arguments& arguments) {
  const Budget budget = arguments.budget(Budget().max_seconds);
  if (arguments.has("--set")) throw InputError("check takes its settings from the certificate, not from --set");
  std::filesystem::path path = arguments.subject;
  if (std::filesystem::is_directory(path)) path /= "certificate";
  Answer answer(arguments, nullptr);
  try {
    const Certificate certificate = read_certificate({path.string(), read_file(path)});
    check_certificate(certificate, budget);
    answer["valid"] = true;
    answer.line("certificate", "valid");
    report_claim(answer, certificate);
    return answer.finish(answered);
  } catch (const Rejected& error) {
    answer["valid"] = false;
    answer.line("certificate", "NOT valid");
    answer.say("reason", error.what());
    return answer.finish(unexpected);
  }
}

}  // namespace foster::cli
