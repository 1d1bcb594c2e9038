#include "verify/claims/npg_regret.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/base/format.hpp"
#include "solvers/exact/walls.hpp"
#include "solvers/learn/npg.hpp"
#include "verify/claims/assumptions.hpp"

namespace foster {
namespace {

constexpr double largest_exponent = 0.6;
constexpr double largest_box_effect = 0.01;

NpgResult::Truth learn(const Trial& trial, StepScale scale, int iterations, const std::vector<Int>& box) {
  const NpgOptions options{iterations, scale, {"uniform", trial.settings.threshold}, box};
  // Only the search for a box can go on without end.
  trial.budget.check_time();
  NpgResult result = learn_npg(trial.model, options, box.empty() ? trial.solver_budget() : trial.budget);
  if (std::ssize(result.costs) < iterations)
    throw OutOfBudget(fmt::format("time ran out after {} of {} iterations", result.costs.size(), iterations));
  return std::move(*result.truth);
}

std::vector<Int> sides_of(const Model& model, const Box& box, Int factor) {
  std::vector<Int> sides;
  for (const int i : model.x_slots()) sides.push_back(factor * std::max(-box[i].min, box[i].max));
  return sides;
}

/// Each cost is known to about 1e-6 of its size.
double regret_error(const RegretEvidence& evidence, const RegretRun& run) {
  return 1e-6 * (run.iterations * std::max(1.0, std::abs(evidence.best_in_class)) + std::abs(run.regret));
}

Plot regret_plot(const RegretEvidence& evidence) {
  Plot plot{
      "Regret against the best policy in the class. Each point is a run with its own step size. Against the true "
      "optimum, "
      "regret also gains the price of the threshold at every iteration.",
      "iterations T", "regret", true, true};
  const auto add = [&](const char* label, const std::vector<RegretRun>& runs, Series::Style style, auto value) {
    Series& series = plot.series.emplace_back(Series{.label = label, .style = style});
    for (const RegretRun& run : runs) {
      series.x.push_back(run.iterations);
      series.y.push_back(std::invoke(value, run));
    }
  };
  add("theorem's step", evidence.theorem, Series::Style::line_and_points, &RegretRun::regret);
  add("its bound", evidence.theorem, Series::Style::dashed, &RegretRun::bound);
  add("quadratic step", evidence.quadratic, Series::Style::line_and_points, &RegretRun::regret);
  if (evidence.optimum.is_finite()) {
    const double price = evidence.best_in_class - *evidence.optimum.cost.value;
    add("quadratic step, against the optimum", evidence.quadratic, Series::Style::dashed,
        [&](const RegretRun& run) { return run.regret + run.iterations * price; });
  }
  return plot;
}

}  // namespace

extern const Claim npg_regret{
    "npg.regret",
    "Over soft-thresholded policies, natural policy gradient with a state-dependent step and exact Q has regret at "
    "most c' sqrt(T) against the best policy in the class, however large the box.",
    "Runs of T/16, T/4 and T iterations. With the theorem's step, regret must be at most sqrt(T ln|A| / 2) "
    "E*[p_s M_s], and M_s must cover the range of Q(s, .) at every iterate; a covered run above the bound refutes the "
    "claim. With the quadratic step, regret must grow no faster than T^0.6 between the two longest runs, and that of "
    "the shortest must change by at most 1% when the box is doubled. Supported if all of this holds.",
    {"seconds", "iterations", "threshold"},
    [](const Trial& trial) { return decide(measure_regret(trial)); }};

RegretEvidence measure_regret(const Trial& trial) {
  const Model& model = trial.model;
  require_decisions(model);
  require_unbounded_state(model);
  const Survey survey = survey_model(model, trial.solver_budget());
  require_linear_cost(survey);
  require_bounded_moves(survey);

  // A run of one iteration finds the box that the others share.
  const NpgResult::Truth first = learn(trial, StepScale::quadratic, 1, {});
  RegretEvidence evidence{.best_in_class = first.best_in_class,
                          .threshold = trial.settings.threshold,
                          .box = describe_box(model, first.box)};
  const auto run = [&](StepScale scale, int iterations, Int box_factor) {
    const NpgResult::Truth result = learn(trial, scale, iterations, sides_of(model, first.box, box_factor));
    return RegretRun{iterations, result.regret, result.bound, result.range_ratio};
  };
  for (const int divisor : {16, 4, 1}) {
    evidence.theorem.push_back(run(StepScale::theorem, trial.settings.iterations / divisor, 1));
    evidence.quadratic.push_back(run(StepScale::quadratic, trial.settings.iterations / divisor, 1));
  }
  evidence.regret_on_double_box = run(StepScale::quadratic, evidence.quadratic.front().iterations, 2).regret;
  evidence.optimum = measure_cost(trial, "optimal");
  return evidence;
}

Finding decide(const RegretEvidence& evidence) {
  const auto is_covered = [](const RegretRun& run) { return run.range_ratio <= 1; };
  const auto breaks_bound = [&](const RegretRun& run) {
    return is_covered(run) && run.regret - regret_error(evidence, run) > run.bound;
  };
  const RegretRun& longest = evidence.quadratic.back();
  const RegretRun& before = evidence.quadratic.end()[-2];
  const double exponent =
      std::log(longest.regret / before.regret) / std::log(double(longest.iterations) / before.iterations);
  const double box_effect = std::abs(evidence.regret_on_double_box / evidence.quadratic.front().regret - 1);
  const double range_ratio = std::ranges::max(evidence.theorem, {}, &RegretRun::range_ratio).range_ratio;
  const auto known = [&](const RegretRun& run) {
    return format_known(run.regret, std::max(regret_error(evidence, run), 1e-4 * run.regret));
  };

  Finding finding{.scope = fmt::format("The exact critic from the uniform policy, thresholded at L = {:g} onto "
                                       "MaxWeight, on the box {}, for up to {} iterations.",
                                       evidence.threshold, evidence.box, longest.iterations),
                  .plots = {regret_plot(evidence)}};
  finding.figures = {{"best in class", format_known(evidence.best_in_class, 1e-5 * std::abs(evidence.best_in_class))},
                     {"optimal cost", evidence.optimum.text()}};
  for (const RegretRun& run : evidence.theorem) {
    finding.figures.push_back({fmt::format("theorem, T = {}", run.iterations),
                               fmt::format("regret {}, slack {:.1f}", known(run), run.bound / run.regret)});
  }
  finding.figures.insert(
      finding.figures.end(),
      {{fmt::format("bound at T = {}", longest.iterations), fmt::format("{:.5g}", evidence.theorem.back().bound)},
       {"largest range of Q over M_s", fmt::format("{:.2f}", range_ratio)},
       {fmt::format("quadratic, T = {}", longest.iterations), "regret " + known(longest)},
       {"its exponent in T", fmt::format("{:.2f}", exponent)},
       {"effect of doubling the box", fmt::format("{:.2f}%", 100 * box_effect)}});

  if (const auto broken = std::ranges::find_if(evidence.theorem, breaks_bound); broken != evidence.theorem.end()) {
    finding.verdict = Verdict::refuted;
    finding.summary = fmt::format("At T = {} the regret is {}, above the bound of {:.4g}.", broken->iterations,
                                  known(*broken), broken->bound);
  } else if (!std::ranges::all_of(evidence.theorem, is_covered)) {
    finding.summary =
        fmt::format("The range of Q reached {:.2f} times M_s, so the bound is not promised.", range_ratio);
  } else if (longest.regret <= regret_error(evidence, longest)) {
    finding.summary = "The uniform policy is already the best in the class, so there is no regret to measure.";
  } else if (!(box_effect <= largest_box_effect)) {
    finding.summary = fmt::format("Doubling the box changed the regret by {:.1f}%.", 100 * box_effect);
  } else {
    if (exponent <= largest_exponent) finding.verdict = Verdict::supported;
    const RegretRun& last = evidence.theorem.back();
    finding.summary =
        fmt::format("The bound holds with slack {:.1f} at T = {}; with the quadratic step, regret {} T^{:.2f}.",
                    last.bound / last.regret, last.iterations,
                    exponent <= largest_exponent ? "grows like" : "still grows like", exponent);
  }
  return finding;
}

}  // namespace foster
