#include <fmt/format.h>

#include "lib/base/format.hpp"
#include "lib/policy/file.hpp"
#include "lib/policy/network_policy.hpp"
#include "lib/sim/model_environment.hpp"
#include "solvers/exact/walls.hpp"
#include "solvers/learn/grade.hpp"
#include "solvers/learn/npg.hpp"
#include "solvers/learn/ppo.hpp"
#include "solvers/solve.hpp"
#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"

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

/// Without this, NPG would grow its box in search of a finite cost until the memory ran out.
void require_stable_start(const Model& model, const NpgOptions& options, const Budget& budget) {
  if (options.initial.threshold || options.initial.name != "uniform" || !options.box.empty()) return;
  Budget brief = budget;
  brief.max_seconds = std::min(budget.max_seconds, budget.seconds() + 1);
  if (solve(model, choose_problem(model, options.initial), {.tolerance = 0.1}, brief).status == Status::unstable) {
    throw InputError("NPG starts from the uniform policy, whose cost here is infinite; try --threshold 0.1");
  }
}

int run_npg(const Arguments& arguments, const Model& model, Answer& answer, const Budget& budget) {
  refuse(arguments,
         {"--steps", "--potential", "--transform", "--warmup", "--beta", "--rollout", "--minibatch", "--gae"});
  pick(arguments, "--critic", {"exact"});
  NpgOptions options{.scale = parse_step_scale(arguments.text("--scale", "quadratic")),
                     .initial = arguments.policy("--initial", "uniform"),
                     .box = arguments.counts("--box")};
  options.iterations = int(arguments.count("--iterations", 1, 100'000'000).value_or(options.iterations));

  require_stable_start(model, options, budget);
  const NpgResult result = learn_npg(model, options, budget);

  const auto known = [](double cost) { return format_known(cost, 1e-6 * std::max(1.0, std::abs(cost))); };
  answer["cost"] = to_json(Estimate{result.costs.back()});
  answer.line("cost", fmt::format("{}, from {} at first", known(result.costs.back()), known(result.costs.front())));
  answer["best_in_class"] = result.best_in_class;
  answer.line("best in class", known(result.best_in_class));
  answer["regret"] = result.regret;
  answer.line("regret", fmt::format("{:.5g}, over {} iterations", result.regret, result.costs.size()));
  answer["iterations"] = result.costs.size();
  answer["costs"] = result.costs;
  answer["states"] = result.states;
  answer.line("states", fmt::format("{}, in the box {}", format_count(result.states), describe_box(model, result.box)));
  const bool finished = std::ssize(result.costs) == options.iterations;
  answer.say("note", !finished             ? "the time limit ran out"
                     : options.box.empty() ? ""
                                           : "costs are those of the truncated model");
  if (answer.saves()) answer.save("policy.json", save_policy(model, *result.policy));
  return answer.finish(finished ? answered : unfinished);
}

PpoOptions ppo_options(const Arguments& arguments, bool stop) {
  refuse(arguments, {"--critic", "--iterations", "--threshold", "--fallback", "--scale", "--initial", "--box"});
  PpoOptions options = stop ? PpoOptions::stop() : PpoOptions::plain();
  options.steps = arguments.count("--steps").value_or(options.steps);
  options.seed = arguments.count("--seed", 0).value_or(options.seed);
  options.rollout = int(arguments.count("--rollout", 1, 1 << 30).value_or(options.rollout));
  options.minibatch = int(arguments.count("--minibatch", 1, 1 << 30).value_or(options.minibatch));
  options.gae_lambda = arguments.number("--gae").value_or(options.gae_lambda);
  if (arguments.has("--transform")) options.transform = parse_transform(arguments.text("--transform"));
  Shaping& shaping = options.shaping;
  if (arguments.has("--potential")) {
    shaping.potential = Potential(pick(arguments, "--potential", {"none", "cost", "quadratic"}));
    shaping.reciprocal = shaping.potential == Potential::cost;
  }
  shaping.anneal |= arguments.has("--warmup") || arguments.has("--beta");
  shaping.warmup = arguments.number("--warmup").value_or(shaping.warmup);
  shaping.beta = arguments.number("--beta").value_or(shaping.beta);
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
  ModelEnvironment environment(model, options.seed);

  const PpoResult result = learn_ppo(environment, options, budget);

  const auto policy = std::make_shared<NetworkPolicy>(model, result.actor);
  if (answer.saves()) answer.save("policy.json", save_policy(model, *policy));
  const Grade grade = grade_policy(model, policy, options.seed, budget);
  answer["cost"] = to_json(grade.cost);
  answer["graded_by"] = grade.exact ? "evaluate" : "simulate";
  answer.line("cost", grade_text(grade));
  const std::vector<double> online = result.cost.profile(10);
  answer["online"] = online;
  answer.line("online", fmt::format("{:.4g}  (the mean cost in each tenth)", fmt::join(online, " ")));
  answer["growth"] = to_json(result.cost.growth());
  answer.line("growth", sampled_text(result.cost.growth()));
  answer["steps"] = result.steps;
  answer["seed"] = options.seed;
  answer["learning_seconds"] = result.seconds;
  answer.line("steps", fmt::format("{}, with seed {}", format_count(result.steps), options.seed));
  answer.say("note", result.out_of_budget ? "the time limit ran out" : "");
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
