#include <fmt/format.h>

#include "lib/base/format.hpp"
#include "lib/learned/file.hpp"
#include "lib/learned/lookahead_policy.hpp"
#include "lib/learned/network_policy.hpp"

#include "solvers/exact/box.hpp"
#include "solvers/learn/auto/learner.hpp"
#include "solvers/learn/grade.hpp"
#include "solvers/learn/harness.hpp"
#include "solvers/learn/npg.hpp"
#include "solvers/learn/ppo.hpp"
#include "solvers/learn/ppo_settings.hpp"

#include "verify/commands/commands.hpp"
#include "verify/store.hpp"

namespace foster::commands {
namespace {

enum class Method : std::uint8_t { automatic, npg, ppo, stop };

void refuse(const Arguments& arguments, std::initializer_list<std::string> options) {
  for (const std::string& option : options) {
    if (arguments.has(option)) throw InputError("{} does not go with --method {}", option, arguments.text("--method"));
  }
}

void refuse_ppo_options(const Arguments& arguments) {
  for (const PpoSetting& setting : ppo_settings()) {
    if (!setting.help.empty()) refuse(arguments, {"--" + setting.name});
  }
}

void refuse_npg_options(const Arguments& arguments) {
  refuse(arguments, {"--critic", "--iterations", "--threshold", "--fallback", "--scale", "--initial", "--box"});
}

void offer_learned(Draft& draft, const Arguments& arguments, const PolicyPtr& policy) {
  draft.offer_policy([held = std::pair(arguments.loaded, policy)] { return save_policy(*held.first, *held.second); });
}

void draw_learning(Draft& draft, const std::string& x_label, double length, const std::vector<double>& costs,
                   const std::optional<double>& reference, const std::string& reference_label) {
  Plot plot{"The cost while learning",
            x_label,
            "cost",
            false,
            std::ranges::all_of(costs, [](double cost) { return cost > 0; }),
            {{.y = costs}}};
  for (std::size_t k = 0; k < costs.size(); ++k)
    plot.series[0].x.push_back(length * double(k + 1) / double(costs.size()));
  if (reference) plot.series.push_back(level(reference_label, *reference, 0, length));
  draft.draw("learning.svg", plot);
}

std::string known(double cost) { return format_known(cost, 1e-6 * std::max(1.0, std::abs(cost))); }

void report_truth(Draft& draft, const Model& model, const NpgResult& result) {
  const NpgResult::Truth& truth = *result.truth;
  draft.line("cost", fmt::format("{}, from {} at first", known(result.costs.back()), known(result.costs.front())));
  draft["best_in_class"] = truth.best_in_class;
  draft.line("best in class", known(truth.best_in_class));
  draft["regret"] = truth.regret;
  draft.line("regret", fmt::format("{:.5g}, over {} iterations", truth.regret, result.costs.size()));
  if (truth.optimum) {
    draft["optimum"] = *truth.optimum;
    draft["regret_to_optimum"] = *truth.regret_to_optimum;
    draft.line("optimum",
               fmt::format("{}, against which the regret is {:.5g}", known(*truth.optimum), *truth.regret_to_optimum));
  }
  if (!truth.mean_errors.empty()) {
    draft["critic_error"] = {{"mean", truth.mean_errors}, {"largest", truth.largest_errors}};
    draft.line("critic's error", fmt::format("{:.2g} on average and {:.2g} at worst, times 1 + |x|^2, at the end",
                                             truth.mean_errors.back(), truth.largest_errors.back()));
  }
  draft["states"] = truth.states;
  draft.line("states", fmt::format("{}, in the box {}", format_count(truth.states), describe_box(model, truth.box)));
}

Answer run_npg(const Arguments& arguments, Draft& draft, const Budget& budget) {
  refuse_ppo_options(arguments);
  if (arguments.environment != nullptr) throw InputError("npg needs a model; auto, ppo and stop take an environment");
  const Model& model = arguments.model();
  NpgOptions options{.scale = StepScale(arguments.choice("--scale", {"quadratic", "linear", "constant", "theorem"}, 0)),
                     .initial = arguments.policy("--initial", "uniform"),
                     .box = arguments.counts("--box"),
                     .critic = CriticKind(arguments.choice("--critic", {"exact", "td", "linear", "neural"}, 0))};
  if (options.critic == CriticKind::exact && arguments.has("--steps"))
    throw InputError("the exact critic takes no --steps");
  options.iterations = int(arguments.count("--iterations", 1, 100'000'000).value_or(options.iterations));
  options.samples = arguments.count("--steps").value_or(options.samples);
  options.seed = arguments.count("--seed", 0).value_or(options.seed);

  const NpgResult result = learn_npg(model, options, budget);

  draft.say("critic", arguments.text("--critic", "exact"));
  draft["cost"] = to_json(result.cost);
  draft["graded_by"] = result.truth ? "evaluate" : "simulate";
  draft["regret"] = nullptr;
  if (result.truth) report_truth(draft, model, result);
  if (!result.truth)
    draft.line("cost", result.cost.value || budget.expired() ? sampled_text(result.cost)
                                                             : "none: the last policy diverges in simulation");
  draft["iterations"] = result.costs.size();
  draft["costs"] = result.costs;
  draft["steps"] = result.samples;
  draft["learning_seconds"] = result.critic_seconds;
  if (result.samples > 0) draft.steps(result.samples, options.seed);
  const bool finished = std::ssize(result.costs) == options.iterations;
  draft.say("note", !finished             ? budget.why_expired()
                    : !result.truth       ? "the cost is simulated and the regret unknown, since " + result.note
                    : options.box.empty() ? ""
                                          : "costs are those of the truncated model");
  offer_learned(draft, arguments, result.policy);
  draw_learning(draft, "iteration", double(result.costs.size()), result.costs,
                result.truth ? std::optional(result.truth->best_in_class) : std::nullopt, "best in class");
  return draft.finish(finished ? answered : unfinished);
}

PpoOptions ppo_options(const Arguments& arguments, bool stop) {
  refuse_npg_options(arguments);
  PpoOptions options = stop ? PpoOptions::stop() : PpoOptions::plain();
  for (const PpoSetting& setting : ppo_settings()) {
    if (arguments.has("--" + setting.name)) setting.write(options, arguments.text("--" + setting.name));
  }
  return options;
}

std::string grade_text(const Grade& grade) {
  if (grade.diverges) return "none: the last policy diverges";
  if (!grade.exact) return sampled_text(grade.cost);
  const std::string basis = grade.cost.lower && grade.cost.upper ? "proved: " + proved_text(grade.cost)
                                                                 : "with a rule in its place beyond the box";
  return fmt::format("{}  (of the last policy, {})", format_known(*grade.cost.value, grade.error), basis);
}

/// What any learner on one trajectory leaves.
struct Learned {
  PolicyPtr policy;  // null with no model
  const BatchMeans& cost;
  std::int64_t steps = 0;
  std::uint64_t seed = 0;
  double seconds = 0;
  std::string note;  // why it stopped short, if it did
  std::int64_t skipped_updates = 0;
};

Answer report_learned(Draft& draft, const Arguments& arguments, const Learned& learned, const Budget& budget) {
  Grade grade;
  draft["graded_by"] = nullptr;
  if (learned.policy) {
    offer_learned(draft, arguments, learned.policy);
    grade = grade_policy(arguments.model(), learned.policy, {learned.seed}, budget);
    if (grade.cost.value || grade.diverges) draft["graded_by"] = grade.exact ? "evaluate" : "simulate";
    draft.line("cost", grade_text(grade));
  }
  draft["cost"] = to_json(grade.cost);
  draft.online(learned.cost);
  draft.steps(learned.steps, learned.seed);
  draft["learning_seconds"] = learned.seconds;
  if (learned.skipped_updates > 0)
    draft.answer.warnings.push_back(fmt::format("{} updates were skipped, since their gradients overflowed",
                                                format_count(learned.skipped_updates)));
  const bool grading_is_cut = learned.policy && !grade.exact && budget.expired();
  draft.say("note", learned.note.empty() && grading_is_cut ? "the grading is cut short, since " + budget.why_expired()
                                                           : learned.note);
  draw_learning(draft, "thousands of steps", double(learned.steps) / 1000, learned.cost.profile(50), grade.cost.value,
                "the last policy");
  return draft.finish(learned.note.empty() && !interrupted ? answered : unfinished);
}

Answer run_ppo(const Arguments& arguments, Draft& draft, const Budget& budget, bool stop) {
  const PpoOptions options = ppo_options(arguments, stop);
  if (arguments.environment != nullptr) {
    const auto& [reset_every, truncate, wheels, start_within] = options.harness;
    if (reset_every > 0 || truncate > 0 || wheels > 0 || start_within > 0 ||
        options.shaping.potential == Potential::cost)
      throw InputError("random starts, resets, truncation, training wheels and the cost as a potential need a model");
    const PpoResult result = learn_ppo(*arguments.environment, options, budget);
    draft.answer.rule = [actor = result.actor](auto... parts) mutable { actor.probabilities(parts...); };
    return report_learned(draft, arguments,
                          {nullptr, result.cost, result.steps, options.seed, result.seconds,
                           result.out_of_budget ? budget.why_expired() : "", result.skipped_updates},
                          budget);
  }
  const Model& model = arguments.model();
  HarnessedEnvironment environment(model, options);
  Resumption resumption{.environment = identity_of(model)};
  if (draft.saves())
    resumption.file = std::filesystem::path(arguments.text("--out")) /
                      fmt::format("state-{:016x}", Hash()(resumption.environment + describe(options)));
  const PpoResult result = learn_ppo(environment, options, budget, resumption);
  const std::string note =
      !result.out_of_budget ? "" : budget.why_expired() + (draft.saves() ? "; the same command goes on from here" : "");
  return report_learned(draft, arguments,
                        {std::make_shared<NetworkPolicy>(model, result.actor), result.cost, result.steps, options.seed,
                         result.seconds, note, result.skipped_updates},
                        budget);
}

Answer run_automatic(const Arguments& arguments, Draft& draft, const Budget& budget) {
  refuse_ppo_options(arguments);
  refuse_npg_options(arguments);
  AutoOptions options;
  options.steps = arguments.count("--steps").value_or(options.steps);
  options.seed = arguments.count("--seed", 0).value_or(options.seed);
  std::optional<ModelEnvironment> own;
  if (arguments.environment == nullptr) own.emplace(arguments.model(), options.seed);

  const AutoResult result = learn_auto(own ? *own : *arguments.environment, options, budget);

  if (!own) draft.answer.rule = [rule = result.rule](auto... parts) mutable { rule.probabilities(parts...); };
  const PolicyPtr policy = own ? std::make_shared<LookaheadPolicy>(arguments.model(), result.rule) : nullptr;
  return report_learned(draft, arguments,
                        {policy, result.cost, result.steps, options.seed, result.seconds, result.note}, budget);
}

}  // namespace

Answer run_learn(const Arguments& arguments) {
  const auto method = Method(arguments.choice("--method", {"auto", "npg", "ppo", "stop"}));
  const Budget budget = arguments.budget();
  Draft draft(arguments, arguments.environment != nullptr ? nullptr : &arguments.model(),
              {"policy.json", "learning.svg"});
  draft.say("method", arguments.text("--method"));
  if (method == Method::automatic) return run_automatic(arguments, draft, budget);
  return method == Method::npg ? run_npg(arguments, draft, budget)
                               : run_ppo(arguments, draft, budget, method == Method::stop);
}

}  // namespace foster::commands
