#include "verify/claims/npg/envelope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/model/other_costs.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/exact/reach.hpp"

namespace foster {
namespace {

/// The largest entry of the k-th state of a run.
double largest_row(const Run& run, StateIndex k, const RowTable& values) {
  double most = -infinity;
  for (int row = 0; row < std::ssize(run.pattern->rows); ++row) most = std::max(most, values[run.entry(row, k)]);
  return most;
}

/// Raises a profile to one policy's values in the inner half of the box.
void raise_profile(Vector& largest, Quantity quantity, const Stencil& stencil, const FiniteSolution& solution,
                   const RowTable& values) {
  const std::vector<int> x_slots = stencil.model().x_slots();
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    if (!is_within(stencil.model(), stencil.space().box(), 2, state)) return;
    const auto shell = std::size_t(std::sqrt(squared_norm(x_slots, state)));
    if (shell >= largest.size()) largest.resize(shell + 1, -infinity);
    const double advantage = quantity == Quantity::q ? largest_row(run, k, values) - solution.gain : 0;
    largest[shell] = std::max(largest[shell], solution.h[run.first + k] + advantage);
  });
}

/// The profile's own bound, from the distance where the states that gave its constant end.
struct Envelope {
  Envelope(const EnvelopeEvidence& evidence, const Vector& largest)
      : core(std::ptrdiff_t(std::max(1.0, std::min(double(largest.size()) / 4, evidence.core_limit)))),
        constant(*std::max_element(largest.begin(), largest.begin() + core)) {
    for (std::ptrdiff_t n = core; n < std::ssize(largest); ++n) {
      bound.x.push_back(double(n));
      bound.y.push_back(evidence.coefficient * double(n * n) + constant);
      holds &= largest[n] <= bound.y.back();
      if (largest[n] > 0) slack = std::min(slack, bound.y.back() / largest[n]);
    }
  }

  std::ptrdiff_t core;
  double constant;
  Series bound{.style = Series::Style::dashed};
  bool holds = true;
  double slack = infinity;
};

}  // namespace

void require_cost_below_norm(const Stencil& stencil) {
  RowTable costs;
  row_values(stencil, Vector(stencil.size()), costs);
  const std::vector<int> x_slots = stencil.model().x_slots();
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    if (largest_row(run, k, costs) > norm_at(x_slots, state) * (1 + 1e-9))
      throw AssumptionFails("the cost exceeds $‖x‖_1$");
  });
}

Truncation solve_on_box(const Trial& trial, const Model& model, const PolicyPtr& policy, const Box& box) {
  const auto patterns = std::make_shared<Patterns>(model, trial.solver_budget());
  Truncation solved(patterns, {policy}, reachable_states(*patterns, box), {1e-7}, nullptr);
  if (!(solved.solution.error <= 1e-4 * std::max(1.0, solved.solution.gain)))
    throw OutOfBudget("Poisson's equation could not be solved for the worst policy");
  return solved;
}

EnvelopeEvidence measure_envelope(PolicyClass& policies, Quantity quantity, double factor) {
  const Trial& trial = policies.trial;
  const Model& model = trial.model;
  require_decisions(model);
  const DriftResult& drift = policies.require_drift();
  if (!policies.survey.cost_nonnegative) throw AssumptionFails("the cost can be negative");
  EnvelopeEvidence evidence{
      .quantity = quantity == Quantity::q ? "$Q$" : "$V$",
      .coefficient = factor / *drift.epsilon,
      .core_limit = 2 * *drift.constant / *drift.epsilon / std::sqrt(double(model.x_slots().size())),
      .profiles = {{"NPG's iterates"}, {"the worst policy"}},
      .drift = typeset_drift(drift)};

  const PolicyClass::Maximum worst = policies.require_maximum(policies.norm(), 1e-6);
  const auto read = [&](const Truncation& truncation, Vector& largest) {
    RowTable values;
    row_values(truncation.stencil, truncation.solution.h, values);
    raise_profile(largest, quantity, truncation.stencil, truncation.solution, values);
  };
  const Truncation solved = solve_on_box(trial, model, worst.policy, worst.box);
  require_cost_below_norm(solved.stencil);
  read(solved, evidence.profiles[1].largest);
  const Model squared = with_only_cost(model, policies.square());
  read(solve_on_box(trial, squared, worst.policy, worst.box), evidence.control);
  evidence.irreducible = all_lead_to_start(solved.stencil, solved.solution.weights);

  policies.learn({.iterations = trial.settings.iterations, .watch = [&](const auto&... iterate) {
                    raise_profile(evidence.profiles[0].largest, quantity, iterate...);
                  }});
  evidence.scope = fmt::format(
      "{} iterates, and the policy of largest $E ‖x‖_1$, which is {}, on the box {}. Values are 0 at the start, and "
      "are "
      "read in the inner half of each box.",
      trial.settings.iterations, worst.mean.text(), worst.mean.box);
  return evidence;
}

Finding decide(const EnvelopeEvidence& evidence) {
  Finding finding{.scope = evidence.scope,
                  .figures = {{"drift of the class", evidence.drift},
                              {"coefficient of $‖x‖^2$", fmt::format("{:.4g}", evidence.coefficient)}}};
  Plot plot{fmt::format("The largest {} at each distance. Each bound starts where the states that gave its constant "
                        "end.",
                        evidence.quantity),
            "$‖x‖$", evidence.quantity, true, true};
  double slack = infinity;
  bool holds = true;
  for (const auto& [policies, largest] : evidence.profiles) {
    if (std::ssize(largest) < 4) return {.summary = "The box is too small to test the bound on."};
    Envelope envelope(evidence, largest);
    holds &= envelope.holds;
    slack = std::min(slack, envelope.slack);
    finding.figures.push_back(
        {"constant for " + policies, fmt::format("{:.3g}, from $‖x‖ < {}$", envelope.constant, envelope.core)});
    Series values{policies, Vector(largest.size()), largest};
    std::iota(values.x.begin(), values.x.end(), 0.0);
    envelope.bound.label = "bound for " + policies;
    plot.series.insert(plot.series.end(), {values, envelope.bound});
  }
  finding.plots = {plot};
  finding.figures.push_back({"least slack", fmt::format("{:.2f}", slack)});
  if (holds) finding.verdict = Verdict::supported;
  finding.summary = fmt::format("{} {} ${:.4g} ‖x‖^2$ plus its largest value near the origin, with slack {:.2f}.",
                                evidence.quantity, holds ? "stays below" : "exceeds", evidence.coefficient, slack);
  if (!evidence.irreducible) finding.summary += " The worst policy breaks the slides' assumption of irreducibility.";
  const Envelope control(evidence, evidence.control);
  finding.add_control(!control.holds,
                      fmt::format("With the cost $‖x‖^2$, the worst policy has slack {:.2f}.", control.slack));
  return finding;
}

}  // namespace foster
