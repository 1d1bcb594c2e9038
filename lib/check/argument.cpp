#include "lib/check/argument.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lib/base/json.hpp"
#include "lib/cells/symbolic.hpp"
#include "lib/check/scores.hpp"
#include "lib/model/limits.hpp"
#include "lib/model/load.hpp"
#include "lib/model/other_costs.hpp"
#include "lib/policy/parts.hpp"

namespace foster {
namespace {

PolicyPtr read_policy(const Model& model, const std::string& text) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    require(json.at("kind") == "rule" || !json.contains("name"), "a policy that is not a rule bears a name");
    return policy_from_json(model, json);
  } catch (const nlohmann::json::exception& error) {
    throw Rejected(fmt::format("a policy is malformed: {}", cause_of(error)));
  }
}

/// The reader rounds an irrational number where the model's shape depends on it, as in a bound of floor(sqrt(n)).
void confirm_rounded_constants(const Model& model) {
  for (const auto& [node, value] : model.graph.taken_as_exact()) {
    Probe probe(Region(model), {});
    require(node != no_node && Symbolic(model, probe, 0).value({node, model.cost.place}, {}) == value,
            "an irrational number shapes the model, and is known only to rounding");
  }
}

template <class Map>
const auto& part(const Map& parts, const std::string& name) {
  const auto found = parts.find(name);
  require(found != parts.end(), fmt::format("'{}' is missing", name));
  return found->second;
}

}  // namespace

Argument::Argument(const Certificate& given, const Budget& budget, ProofSource source)
    : certificate(given),
      written(parse_model(given.model, given.settings)),
      model(given.measure.empty() ? written : with_only_cost(written, given.measure, "measure")),
      lyapunov(given.lyapunov.empty() ? std::nullopt
                                      : std::optional(parse_state_expression(model, given.lyapunov, "lyapunov"))),
      mixer(model, budget),
      proofs(source ? std::move(source)
                    : [&given](const std::string& name, const Region&, const Inequalities&) -> const Proof& {
        return part(given.proofs, name);
      }),
      lattice(mixer, given.domain, proofs) {
  confirm_rounded_constants(model);
  require(given.policy.empty() || !given.threshold, "the question names both a policy and a class");
  if (!given.policy.empty()) policy = read_policy(written, given.policy);
  if (given.threshold) threshold.emplace(written, *given.threshold, read_policy(written, given.fallback));
  const bool is_finite = given.theorem == Certificate::Theorem::bounds && given.domain.pieces.empty();
  if (policy || threshold)
    require_exact_scores(written, nlohmann::json::parse(policy ? given.policy : given.fallback), is_finite);
}

std::optional<Rational> Argument::jump() const {
  return certificate.constants.contains("jump") ? std::optional(constant("jump")) : std::nullopt;
}

const Rational& Argument::constant(const std::string& name) const { return part(certificate.constants, name); }

const Piecewise& Argument::function(const std::string& name, const Domain& domain) const {
  const Piecewise& f = part(certificate.functions, name);
  require(f.size() == domain.pieces.size() && !f.empty(), "a function does not fit the closed set");
  for (const Polynomial& p : f) {
    for (const int variable : Formula(p).variables())
      require(variable < model.state_size(), "a function has a bad variable");
  }
  return f;
}

std::span<const double> Argument::table(const std::string& name) const {
  const std::vector<double>& values = part(certificate.tables, name);
  require(certificate.space && std::ssize(values) == certificate.space->size(), "a table does not fit its states");
  require_ordinary(values);
  return values;
}

std::span<const Rational> Argument::exact_table(const std::string& name) const {
  const std::vector<Rational>& values = part(certificate.exact_tables, name);
  require(certificate.space && std::ssize(values) == certificate.space->size(), "a table does not fit its states");
  return values;
}

Conduct Argument::conduct() const {
  return policy ? policy->conduct() : threshold ? threshold->conduct({}) : Conduct();
}

PolicyPtr Argument::bounding_policy() const {
  if (policy) return policy;
  const PolicyPtr best = read_policy(written, certificate.best_policy);
  return thresholded(best, threshold);
}

Regularity Argument::close_domain(const Conduct& conduct) {
  require(certificate.domain.pieces.contains(certificate.domain.grid.piece_at(model.start())),
          "the closed set misses the start");
  return lattice.check_closed(conduct, jump());
}

void Argument::check_path(std::span<const Point> states, const Point& direction) {
  Point landing(model.state_size());
  for (const Point& state : states) {
    require(int(state.size()) == model.state_size(), "a state of a path does not fit the model");
    require(std::ranges::all_of(
                state, [](Int value) { return -limits::magnitude / 2 < value && value < limits::magnitude / 2; }),
            "a state overflows");
  }
  for (std::size_t k = 0; k + 1 < states.size(); ++k) {
    const auto leads_on = [&](const Move::Transition& transition) {
      transition.jump->apply(states[k], landing);
      return landing == states[k + 1] && keeps_direction(*transition.jump, direction);
    };
    Probe probe(Region(model), AlongRay{states[k], direction});
    bool found = false;
    for (const Mixture& mixture : mixer.mixtures(probe, conduct())) {
      for (const Mixture::Part& each : mixture.parts) found |= std::ranges::any_of(each.move->transitions, leads_on);
    }
    require(found, "a step of a path cannot happen");
  }
}

bool AlongRay::operator()(const Test& test) const {
  const bool holds = test.holds(origin);
  const WideInt slope = direction.empty() ? 0 : test.form.at(direction);
  require(holds ? slope >= 0 : slope <= 0, "a ray leaves its cell");
  return holds;
}

bool keeps_direction(const Jump& jump, const Point& direction) {
  for (int to = 0; to < int(direction.size()); ++to) {
    WideInt image = 0;
    for (int from = 0; from < int(direction.size()); ++from) image += WideInt(jump.slope(to, from)) * direction[from];
    if (image != direction[to]) return false;
  }
  return true;
}

Piecewise scaled(Piecewise f, const Rational& factor) {
  for (Polynomial& p : f) p = p.scaled(factor);
  return f;
}

}  // namespace foster
