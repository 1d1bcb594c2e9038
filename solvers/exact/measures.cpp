#include "solvers/exact/measures.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "lib/model/other_costs.hpp"
#include "lib/policy/unknown.hpp"
#include "solvers/exact/reach.hpp"
#include "solvers/exact/tables.hpp"
#include "solvers/exact/walls.hpp"

namespace foster {
namespace {

/// A draw's law is rounded to 2^-62, so a smaller mean than this could owe much of itself to the rounding.
constexpr double least_with_draws = 1e-13;
/// A mean whose changes have grown this many times in a row is given up on.
constexpr int most_rises = 4;

/// One measure on a sequence of boxes.
struct Track {
  Track(const Measure& measure, const Budget& budget) : patterns(measure.model(), budget) {}

  /// Takes the mean on the next box, and gives the box that its constants lie in.
  Box add(const Truncation& truncation, Policy& policy) {
    const Stencil stencil(patterns, truncation.stencil.shared_space());
    Vector values;
    bellman_residual(stencil, Control::following(stencil, policy), Vector(stencil.size()), values);
    double mean = 0;
    size = 0;
    for (std::size_t state = 0; state < values.size(); ++state) {
      mean += truncation.law[state] * values[state];
      size += truncation.law[state] * std::abs(values[state]);
    }
    const double change = stencil.is_whole() ? 0 : std::abs(mean - figure.value.value_or(infinity));
    rises = change < figure.error ? 0 : rises + 1;
    figure = {{mean}, change};
    return landmark_box(stencil, {});
  }

  Patterns patterns;
  Solution::Figure figure;
  double size = 0;  // the mean of the absolute value
  int rises = 0;
};

}  // namespace

Measure::Measure(const Model& model, const std::string& text) : model_(with_only_cost(model, text, "--measure")) {}

Means stationary_means(const Model& model, const Problem& problem, std::span<const Measure> measures, Box first,
                       double tolerance, const Budget& budget) {
  Means means{std::vector<Solution::Figure>(measures.size())};
  const PulseScope scope(budget);
  const auto patterns = std::make_shared<Patterns>(model, budget);
  std::deque<Track> tracks;
  for (const Measure& measure : measures) tracks.emplace_back(measure, budget);
  const double precision = std::clamp(tolerance / 1000, 1e-12, 1e-7);
  std::unique_ptr<Truncation> truncation;
  try {
    for (Box box = std::move(first);;) {
      budget.progress("measuring on the box " + describe_box(model, box));
      truncation = std::make_unique<Truncation>(patterns, problem, reachable_states(*patterns, box),
                                                problem.policy ? 1e-2 : 1e-9, truncation.get());
      truncation->find_law(precision);
      const PolicyPtr policy =
          problem.policy ? problem.policy
                         : thresholded(std::make_shared<TablePolicy>(
                                           model, minimiser_table(truncation->stencil, truncation->solution, {}),
                                           std::make_shared<UnknownPolicy>()),
                                       problem.threshold);
      Box next = grown_box(model, box, all_walls(model), 0);
      bool goes_on = false;
      for (std::size_t k = 0; k < tracks.size(); ++k) {
        Track& track = tracks[k];
        Box past = box;
        const bool is_short =
            grow_past(model, track.add(*truncation, *policy), past) && !truncation->stencil.is_whole();
        next = hull(next, past);
        if (is_short) track.rises = 0;
        const bool has_settled = !is_short && std::isfinite(track.size) && track.figure.error <= tolerance * track.size;
        const bool is_noise = has_settled && track.size < least_with_draws && !patterns->rounded_laws().empty();
        means.values[k] = {};
        if (has_settled && !is_noise)
          means.values[k] = {track.figure, std::max(track.figure.error, precision * track.size)};
        if (is_noise) means.note = "a measure is too small to tell from the rounding of a draw's law";
        if (!has_settled && track.rises > most_rises)
          means.note = "a measure keeps changing with the box, and may have no mean";
        goes_on |= !has_settled && track.rises <= most_rises;
      }
      if (!goes_on) break;
      box = next;
    }
  } catch (const OutOfBudget& error) {
    means.note = fmt::format("the measures did not all settle: {}", error.what());
  }
  return means;
}

}  // namespace foster
