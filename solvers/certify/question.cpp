#include "solvers/certify/question.hpp"

#include <nlohmann/json.hpp>

#include "lib/policy/parts.hpp"
#include "lib/policy/rule.hpp"
#include "solvers/exact/box.hpp"

namespace foster {

Question::Question(const Model& asked_model, const Problem& asked_problem, const Budget& budget)
    : model(asked_model),
      problem(asked_problem),
      mixer(model, budget),
      ranges(all_values(model)),
      conduct(problem.conduct()) {}

Certificate Question::draft(Certificate::Theorem theorem, const ClosedSet& closed) const {
  Certificate certificate{.model = model.source,
                          .settings = model.settings,
                          .measure = model.measure,
                          .theorem = theorem,
                          .domain = closed.domain};
  if (closed.jump) certificate.constants["jump"] = *closed.jump;
  if (closed.domain.pieces.empty()) certificate.domain.grid.cuts.resize(model.state_size());
  if (problem.policy) certificate.policy = without_black_boxes(problem.policy->to_json()).dump();
  if (problem.threshold) {
    certificate.threshold = problem.threshold->level();
    certificate.fallback = without_black_boxes(problem.threshold->fallback()->to_json()).dump();
  }
  return certificate;
}

std::vector<Question::Candidate> Question::candidates() const {
  if (problem.policy) return {{.conduct = conduct, .acting = problem.policy}};
  return rules();
}

std::vector<Question::Candidate> Question::rules() const {
  constexpr int few_actions = 4;
  std::vector<Candidate> result;
  for (const std::string& name : Rule::distinct_names(model))
    result.push_back(candidate(std::make_shared<Rule>(model, name)));
  const int actions = model.action_count();
  for (int action = 0; 1 < actions && actions <= few_actions && action < actions; ++action) {
    const Rule::Clipped always{std::vector<Range>(model.situation_size(), {0, 0}), {action}};
    result.push_back(candidate(std::make_shared<Rule>(model, always)));
  }
  return result;
}

Question::Candidate Question::candidate(const std::shared_ptr<Rule>& rule) const {
  const PolicyPtr acting = thresholded(rule, problem.threshold);
  return {acting->conduct(), rule, acting, problem.policy != nullptr};
}

std::optional<std::string> try_to_prove(const std::function<void()>& search) try {
  search();
  return std::nullopt;
} catch (const Rejected& error) {
  return error.what();
} catch (const OutOfBudget& error) {
  return error.what();
} catch (const Fault& fault) {
  return fmt::format("the model has a fault in a state that may be unreachable, which a guard would rule out ({})",
                     fault.what());
} catch (const ArithmeticError& error) {
  return fmt::format("the proof would need {}", error.what());
}

}  // namespace foster
