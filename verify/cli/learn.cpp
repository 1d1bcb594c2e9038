#include <fmt/format.h>

#include "lib/base/format.hpp"
#include "lib/policy/file.hpp"
#include "lib/policy/network_policy.hpp"

#include "solvers/exact/walls.hpp"
#include "solvers/learn/grade.hpp"
#include "solvers/learn/harness.hpp"
#include "solvers/learn/npg.hpp"
#include "solvers/learn/ppo.hpp"
#include "solvers/learn/ppo_settings.hpp"

#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"
#include "verify/store.hpp"

namespace foster::cli {
namespace {

/// The position of an option's value among `names`.
int pick(const Arguments& arguments, const std::string& option, const std::vector<std::string>& names) {
  const std::string value = arguments.text(option, names[0]);
  const auto found = std::ranges::find(names, value);
  if (found == names.end()) throw InputError("unknown {} '{}'{}", option, value, suggest(value, names));
  return int(found - names.begin());
}

void refuse(const Arguments& arguments, std::initializer_list<std::string> options) {
  for (const std::string& option : options) {
    if (arguments.has(option)) throw InputError("{} does not go with --method {}", option, arguments.text("--method"));
  }
}

std::string known(double cost) { return format_known(cost, 1e-6 * std::max(1.0, std::abs(cost))); }

void report_truth(Answer& answer, const Model& model, const NpgResult& result) {
  const NpgResult::Truth& truth = *result.truth;
  answer.line("cost", fmt::format("{}, from {} at first", known(result.costs.back()), known(result.costs.front())));
  answer["best_in_class"] = truth.best_in_class;
  answer.line("best in class", known(truth.best_in_class));
  answer["regret"] = truth.regret;
  answer.line("regret", fmt::format("{:.5g}, over {} iterations", truth.regret, result.costs.size()));
  if (truth.optimum) {
    answer["optimum"] = *truth.optimum;
    answer["regret_to_optimum"] = *truth.regret_to_optimum;
    answer.line("optimum",
                fmt::format("{}, against which the regret is {:.5g}", known(*truth.optimum), *truth.regret_to_optimum));
  }
  if (!truth.mean_errors.empty()) {
    answer["critic_error"] = {{"mean", truth.mean_errors}, {"largest", truth.largest_errors}};
    answer.line("critic's error", fmt::format("{:.2g} on average and {:.2g} at worst, times 1 + |x|^2, at the end",
                                              truth.mean_errors.back(), truth.largest_errors.back()));
  }
  answer["states"] = truth.states;
  answer.line("states", fmt::format("{}, in the box {}", format_count(truth.states), describe_box(model, truth.box)));
}

int run_npg(const Arguments& arguments, const Model& model, Answer& answer, const Budget& budget) {
  for (const PpoSetting& setting : ppo_settings()) {
    if (!setting.help.empty()) refuse(arguments, {"--" + setting.name});
  }
  NpgOptions options{.scale = StepScale(pick(arguments, "--scale", {"quadratic", "linear", "constant", "theorem"})),
                     .initial = arguments.policy("--initial", "uniform"),
                     .box = arguments.counts("--box"),
                     .critic = CriticKind(pick(arguments, "--critic", {"exact", "td", "linear", "neural"}))};
  if (options.critic == CriticKind::exact && arguments.has("--steps"))
    throw InputError("the exact critic takes no --steps");
  options.iterations = int(arguments.count("--iterations", 1, 100'000'000).value_or(options.iterations));
  options.samples = arguments.count("--steps").value_or(options.samples);
  options.seed = arguments.count("--seed", 0).value_or(options.seed);

  const NpgResult result = learn_npg(model, options, budget);

  answer.say("critic", arguments.text("--critic", "exact"));
  answer["cost"] = to_json(result.cost);
  answer["graded_by"] = result.truth ? "evaluate" : "simulate";
  answer["regret"] = nullptr;
  if (result.truth) report_truth(answer, model, result);
  if (!result.truth)
    answer.line("cost", result.cost.value ? sampled_text(result.cost) : "none: the last policy diverges in simulation");
  answer["iterations"] = result.costs.size();
  answer["costs"] = result.costs;
  answer["steps"] = result.samples;
  answer["learning_seconds"] = result.critic_seconds;
  if (result.samples > 0)
    answer.line("steps", fmt::format("{}, with seed {}", format_count(result.samples), options.seed));
  const bool finished = std::ssize(result.costs) == options.iterations;
  answer.say("note", !finished             ? "the time limit ran out"
                     : !result.truth       ? "the cost is simulated and the regret unknown, since " + result.note
                     : options.box.empty() ? ""
                                           : "costs are those of the truncated model");
  if (answer.saves()) answer.save("policy.json", save_policy(model, *result.policy));
  return answer.finish(finished ? answered : unfinished);
}

PpoOptions ppo_options(const Arguments& arguments, bool stop) {
  refuse(arguments, {"--critic", "--iterations", "--threshold", "--fallback", "--scale", "--initial", "--box"});
  PpoOptions options = stop ? PpoOptions::stop() : PpoOptions::plain();
  for (const PpoSetting& setting : ppo_settings()) {
    if (arguments.has("--" + setting.name)) setting.write(options, arguments.text("--" + setting.name));
  }
  return options;
}

std::string grade_text(const Grade& grade) {
  if (!grade.cost.value) return "none: the last policy diverges in simulation";
  if (!grade.exact) return sampled_text(grade.cost);
  const std::string basis =
      grade.cost.lower && grade.cost.upper ? "proved: " + proved_text(grade.cost) : "if it behaves beyond the box";
  return fmt::format("{}  (of the last policy, {})", format_known(*grade.cost.value, grade.error), basis);
}

int run_ppo(const Arguments& arguments, const Model& model, Answer& answer, const Budget& budget, bool stop) {
  const PpoOptions options = ppo_options(arguments, stop);
  HarnessedEnvironment environment(model, options);
  Resumption resumption{.environment = identity_of(model)};
  if (answer.saves())
    resumption.file = std::filesystem::path(arguments.text("--out")) /
                      fmt::format("state-{:016x}", Hash()(resumption.environment + describe(options)));

  const PpoResult result = learn_ppo(environment, options, budget, resumption);

  const auto policy = std::make_shared<NetworkPolicy>(model, result.actor);
  if (answer.saves()) answer.save("policy.json", save_policy(model, *policy));
  const Grade grade = grade_policy(model, policy, options.seed, budget);
  answer["cost"] = to_json(grade.cost);
  answer["graded_by"] = grade.exact ? "evaluate" : "simulate";
  answer.line("cost", grade_text(grade));
  answer.online(result.cost);
  answer["steps"] = result.steps;
  answer["seed"] = options.seed;
  answer["learning_seconds"] = result.seconds;
  answer.line("steps", fmt::format("{}, with seed {}", format_count(result.steps), options.seed));
  answer.say("note", !result.out_of_budget
                         ? (!grade.exact && budget.expired() ? "the time limit cut the grading short" : "")
                     : answer.saves() ? "the time limit ran out; the same command goes on from here"
                                      : "the time limit ran out");
  return answer.finish(result.out_of_budget ? unfinished : answered);
}

}  // namespace

int run_learn(const Arguments& arguments) {
  if (!arguments.has("--method")) throw InputError("learn needs --method: npg, ppo or stop");
  const int method = pick(arguments, "--method", {"npg", "ppo", "stop"});
  const Budget budget = arguments.budget(Budget().max_seconds);
  const Model model = arguments.model();
  Answer answer(arguments, &model);
  answer.say("method", arguments.text("--method"));
  return method == 0 ? run_npg(arguments, model, answer, budget)
                     : run_ppo(arguments, model, answer, budget, method == 2);
}

}  // namespace foster::cli
