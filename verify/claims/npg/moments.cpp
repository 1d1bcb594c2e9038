#include "verify/claims/npg/moments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/model/other_costs.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/exact/reach.hpp"

namespace foster {
namespace {

constexpr double moment_tolerance = 1e-4;

/// R D^2, for the greatest total rate R and the longest jump D near the start.
double spread_of_moves(const Trial& trial) {
  Patterns patterns(trial.model, trial.solver_budget());
  const Stencil stencil(patterns, first_box(trial.model));
  const std::vector<int> x_slots = trial.model.x_slots();
  Point change(trial.model.state_size());
  double longest = 1;
  stencil.for_each_state([&](const Run& run, StateIndex, const Point& state) {
    for (const Jump* jump : run.pattern->jumps) {
      jump->apply(state, change);
      for (const int i : x_slots) change[i] -= state[i];
      longest = std::max(longest, squared_norm(x_slots, change));
    }
  });
  return longest * (trial.model.continuous ? stencil.fastest_rate() : 1);
}

/// The greatest E|x|_2^2 of any policy at all, on a box with its sides divided by `divisor`.
double unrestricted_moment(const PolicyClass& policies, const Box& box, Int divisor) {
  const Model model = with_only_cost(policies.trial.model, "-(" + policies.square() + ")");
  const auto patterns = std::make_shared<Patterns>(model, policies.trial.solver_budget());
  return -Truncation(patterns, {}, reachable_states(*patterns, shrunk(model, box, divisor)), {1e-3}, nullptr)
              .solution.gain;
}

bool has_settled(const MeasuredCost& mean) {
  return mean.is_finite() && mean.cost.relative_error() <= moment_tolerance;
}

}  // namespace

extern const Claim npg_moments{
    "npg.moments",
    {Work::npg, "Is $max_π E_π ‖s‖^2$ finite?"},
    "For some $α > 0$, the mean of $exp(α ‖x‖)$ is bounded over the class, and so is that of $‖x‖^2$.",
    "$α$ is $ε / (4 R D^2)$, from the drift of the class, the greatest total rate $R$ and the longest jump $D$. Each "
    "mean is maximised over the class, as an MDP on growing boxes. Supported if both maxima settle to 0.01%. The "
    "control is the class of all policies, whose largest $E ‖x‖^2$ must rise by half from half the last box to the "
    "whole. No box can refute the claim.",
    {"seconds", "threshold", "fallback"},
    judge_class<measure_moments>,
    true};

MomentEvidence measure_moments(PolicyClass& policies) {
  require_bounded_moves(policies.survey);
  const DriftResult& drift = policies.require_drift();
  const std::string alpha = fmt::format("{:.3g}", *drift.epsilon / (4 * spread_of_moves(policies.trial)));
  const PolicyClass::Maximum second = policies.maximise(policies.square(), moment_tolerance);
  MomentEvidence evidence{
      std::stod(alpha),
      policies.maximise(fmt::format("exp({} * sqrt({}))", alpha, policies.square()), moment_tolerance).mean,
      second.mean, typeset_drift(drift)};
  if (second.policy)
    evidence.control = {unrestricted_moment(policies, second.box, 2), unrestricted_moment(policies, second.box, 1)};
  return evidence;
}

Finding decide(const MomentEvidence& evidence) {
  const std::string exponential = fmt::format("$E exp({:g} ‖x‖)$", evidence.alpha);
  Finding finding{.scope = fmt::format("Every inner policy, on the boxes {} and {}.", evidence.exponential.box,
                                       evidence.second.box),
                  .figures = {{"drift of the class", evidence.drift}}};
  const MeasuredCost* unsettled = nullptr;
  for (const auto& [name, mean] :
       {std::pair{exponential, &evidence.exponential}, std::pair{std::string("$E ‖x‖^2$"), &evidence.second}}) {
    finding.figures.push_back({"largest " + name, mean->text()});
    if (!has_settled(*mean)) unsettled = mean;
  }
  if (unsettled != nullptr) {
    finding.summary = fmt::format("A largest moment did not settle: {}.", unsettled->note);
    return finding;
  }
  finding.verdict = Verdict::supported;
  finding.summary = fmt::format("Over the class, the largest {} is {} and the largest $E ‖x‖^2$ is {}.", exponential,
                                evidence.exponential.text(), evidence.second.text());
  const auto [half, whole] = evidence.control;
  finding.add_control(whole > 1.5 * half, fmt::format("With no threshold, the largest $E ‖x‖^2$ is {:.3g} on half the "
                                                      "box and {:.3g} on the whole.",
                                                      half, whole));
  return finding;
}

}  // namespace foster
