// How far are MaxWeight, and a learner that is not told the model, from the optimum?
#include <foster.hpp>

int main(int count, char** words) try {
  const foster::Model model = foster::load_model(count > 1 ? words[1] : "two-queue");
  const auto report = [&](const char* name, const foster::Problem& problem) {
    const foster::Solution solution = foster::solve(model, problem, {}, {.max_seconds = 120});
    fmt::print("{:<10} {:.3f}, {}\n", name, solution.cost.value.value_or(foster::infinity), to_string(solution.status));
  };
  report("optimum", {});
  report("maxweight", foster::choose_problem(model, {"maxweight"}));

  foster::ModelEnvironment environment(model, 1);
  const foster::AutoResult learned = foster::learn_auto(environment, {.steps = 1'000'000});
  report("auto", {std::make_shared<foster::LookaheadPolicy>(model, learned.rule)});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
