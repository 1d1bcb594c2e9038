#include "verify/claims/npg/critic_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace foster {
namespace {

using ErrorRun = ErrorEvidence::Run;

double added(const ErrorRun& run) {
  const double difference = run.result.regret - run.exact_regret;
  return std::abs(difference) > 2 * run.result.error ? difference : 0;
}

/// c' sqrt(T). If the estimates range over rho M_s, Hoeffding's lemma multiplies the usual bound by (1 + rho^2) / 2.
/// M_s is at least 1 and at least the weight of an error, so an error adds at most 2 kappa to rho.
double learning_bound(const ErrorRun& run) {
  const double rho = run.result.range_ratio + 2 * run.kappa;
  return run.result.bound * (1 + rho * rho) / 2;
}

Plot error_plot(const ErrorEvidence& evidence) {
  Plot plot{"The regret that an error adds to each iteration. A run that lost nothing has no point.", "kappa",
            "added regret / T", true, true};
  for (const ErrorRun& run : evidence.runs) {
    if (plot.series.empty() || plot.series.back().label != run.source)
      plot.series.push_back({.label = run.source, .style = Series::Style::line_and_points});
    plot.series.back().x.push_back(run.kappa);
    plot.series.back().y.push_back(added(run) / run.result.iterations);
  }
  const auto [least, most] = std::ranges::minmax(evidence.runs, {}, &ErrorRun::kappa);
  for (const int factor : {1, 2}) {
    plot.series.push_back(curve(fmt::format("allowed by the factor {}", factor), Series::Style::dashed,
                                Vector{least.kappa, most.kappa}, std::identity(),
                                [&](double kappa) { return factor * kappa * evidence.weight; }));
  }
  return plot;
}

}  // namespace

std::vector<ErrorRun> plant_errors(PolicyClass& policies, const Vector& sizes, bool weighted) {
  const int iterations = policies.trial.settings.iterations;
  const double exact = policies.run({iterations}).regret;
  std::vector<ErrorRun> runs;
  for (const bool adversarial : {true, false}) {
    for (const double size : sizes) {
      runs.push_back({adversarial ? "adversarial" : "random", size,
                      policies.run({.iterations = iterations, .error = {size, weighted, adversarial}}), exact});
    }
  }
  return runs;
}

Finding decide(const ErrorEvidence& evidence) {
  const auto allowance = [&](const ErrorRun& run) { return run.kappa * evidence.weight * run.result.iterations; };
  const auto factor_of = [&](const ErrorRun& run) { return added(run) / allowance(run); };
  const auto breaks = [&](int factor) {
    return std::ranges::any_of(evidence.runs, [&](const ErrorRun& run) {
      return run.planted && run.result.regret - run.result.error > learning_bound(run) + factor * allowance(run);
    });
  };
  const ErrorRun& worst = *std::ranges::max_element(evidence.runs, {}, factor_of);
  const auto standing = [&](int factor) {
    return breaks(factor) ? "fails" : factor_of(worst) <= factor ? "holds" : "is undecided";
  };

  Finding finding{.scope = evidence.scope, .figures = evidence.figures, .plots = {error_plot(evidence)}};
  for (const ErrorRun& run : evidence.runs) {
    finding.figures.push_back(
        {fmt::format("{}, kappa = {:.3g}", run.source, run.kappa),
         fmt::format("regret {} at T = {}, factor {:.2g}", run.result.text(), run.result.iterations, factor_of(run))});
  }
  finding.verdict = breaks(2) ? Verdict::refuted : factor_of(worst) <= 2 ? Verdict::supported : Verdict::inconclusive;
  finding.summary =
      fmt::format("The largest factor is {:.2g} ({}, kappa = {:.3g}): the usual 2 {}, and the slides' 1 {}.",
                  factor_of(worst), worst.source, worst.kappa, standing(2), standing(1));
  return finding;
}

}  // namespace foster
