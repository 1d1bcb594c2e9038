#include "solvers/choice.hpp"

#include <algorithm>
#include <filesystem>

#include "lib/base/files.hpp"
#include "lib/learned/file.hpp"
#include "lib/policy/rule.hpp"
#include "solvers/solve.hpp"

namespace foster {
namespace {

PolicyPtr named_policy(const Model& model, const std::string& name) {
  std::vector<std::string> names = Rule::names(model);
  if (std::ranges::count(names, name) > 0) return std::make_shared<Rule>(model, name);
  std::error_code ignored;
  if (name.find_first_of("/.") != std::string::npos || std::filesystem::exists(name, ignored)) {
    const std::string path = policy_path(name);
    return load_policy(model, {path, read_file(path)});
  }
  names.insert(names.begin(), "optimal");
  throw InputError("{} has no policy '{}'{}", model.name, name, suggest(name, names));
}

}  // namespace

std::string policy_path(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::is_directory(name, ignored) ? (std::filesystem::path(name) / "policy.json").string() : name;
}

Problem choose_problem(const Model& model, const PolicyChoice& choice, const Budget& budget) {
  Problem problem{choice.given};
  if (!choice.given && choice.name != "optimal") problem.policy = named_policy(model, choice.name);
  if (!choice.threshold) return problem;
  Threshold threshold(model, *choice.threshold, choose_policy(model, {choice.fallback}, budget));
  if (!problem.policy) return {.threshold = std::move(threshold)};
  return {std::make_shared<ThresholdedPolicy>(problem.policy, std::move(threshold))};
}

PolicyPtr choose_policy(const Model& model, const PolicyChoice& choice, const Budget& budget) {
  const Problem problem = choose_problem(model, choice, budget);
  if (problem.policy) return problem.policy;
  if (model.action_count() == 1) return std::make_shared<Rule>(model, "uniform");
  const Solution solution = solve(model, problem, {}, budget);
  if (solution.status == Status::unstable)
    throw InputError("there is no optimal policy: every policy has infinite cost");
  if (solution.status == Status::inconclusive) throw OutOfBudget("no optimal policy was found: " + solution.note);
  return found_policy(solution, problem);
}

}  // namespace foster
