#include "solvers/certify/question.hpp"

#include <nlohmann/json.hpp>

#include "lib/policy/parts.hpp"
#include "lib/policy/rule.hpp"

namespace foster {

Question::Question(const Model& asked_model, const Problem& asked_problem, const Budget& budget)
    : model(asked_model), problem(asked_problem), mixer(model, budget) {
  require(model.graph.is_exact(), "roots, exponentials and logarithms are known only to rounding");
  conduct = problem.conduct();
}

Certificate Question::draft(Certificate::Theorem theorem, const ClosedSet& closed) const {
  Certificate certificate{
      .model = model.source, .settings = model.settings, .theorem = theorem, .domain = closed.domain};
  certificate.constants["jump"] = closed.jump;
  if (closed.domain.pieces.empty()) certificate.domain.grid.cuts.resize(model.state_size());
  if (problem.policy) certificate.policy = without_black_boxes(problem.policy->to_json()).dump();
  if (problem.threshold) {
    certificate.threshold = problem.threshold->level();
    certificate.fallback = without_black_boxes(problem.threshold->fallback()->to_json()).dump();
  }
  return certificate;
}

std::vector<Question::Candidate> Question::candidates() const {
  if (problem.policy) return {{conduct}};
  std::vector<Candidate> result;
  for (const std::string& name : Rule::distinct_names(model)) {
    const auto rule = std::make_shared<Rule>(model, name);
    result.push_back({problem.threshold ? problem.threshold->conduct(rule->conduct()) : rule->conduct(), rule});
  }
  return result;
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
} catch (const ArithmeticError&) {
  return "the lattice does not part into finitely many cells with polynomial moves";
}

}  // namespace foster
