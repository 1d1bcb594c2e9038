#include "solvers/learn/npg_truth.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solvers/exact/box.hpp"
#include "solvers/exact/reach.hpp"
#include "solvers/solve.hpp"

namespace foster {
namespace {

constexpr double box_tolerance = 1e-6;
/// A learned critic can do without a box, so it does not wait long for one, nor take a large one.
constexpr double patience_seconds = 20;
constexpr double modest_bytes = 1.5e8;

Budget limited(Budget budget) {
  budget.max_bytes = std::min(budget.max_bytes, modest_bytes);
  return budget.at_most(patience_seconds);
}

Box settled_box(const Model& model, const Problem& in_class, const PolicyPtr& first, const Budget& budget) {
  const Problem start{thresholded(first, in_class.threshold)};
  Box box = first_box(model);
  for (const Problem* problem : {&start, &in_class}) {
    const Solution solution = estimate(model, *problem, {.tolerance = box_tolerance}, budget);
    if (!solution.cost.value || !solution.truncation) {
      throw OutOfBudget(fmt::format("the cost of the {} policy is not known to be finite: {}",
                                    problem->policy ? "first" : "best", solution.note));
    }
    box = hull(box, solution.truncation->space().box());
  }
  return box;
}

Truncation best_in_class(const Model& model, const NpgOptions& options, const Problem& in_class, const PolicyPtr& first,
                         const Budget& budget) {
  const Box box = !options.box.empty() ? box_with_sides(model, options.box)
                                       : settled_box(model, in_class, first,
                                                     options.critic == CriticKind::exact ? budget : limited(budget));
  const auto patterns = std::make_shared<Patterns>(model, budget);
  return {patterns, in_class, reachable_states(*patterns, box), {1e-8}, nullptr};
}

}  // namespace

NpgTruth::NpgTruth(const Model& model, const NpgOptions& options, const Problem& in_class, const PolicyPtr& first,
                   const Budget& budget)
    : model_(model),
      options_(options),
      first_(first),
      best_(best_in_class(model, options, in_class, first, budget)),
      series_(best_),
      squares_(on_states({})) {
  best_.find_law(1e-6);
  if (!in_class.threshold) {
    result_.optimum = best_.solution.gain;
  } else if (options.with_optimum) {
    // On a box of the user's, the optimum is that of the same truncation.
    result_.optimum = options.box.empty()
                          ? estimate(model, {}, {.tolerance = box_tolerance}, limited(budget)).cost.value
                          : Truncation(best_.patterns, {}, best_.space(), {box_tolerance}, nullptr).solution.gain;
  }
}

Vector NpgTruth::on_states(const StateScale& scale) const {
  const std::vector<int> x_slots = model_.x_slots();
  Vector result;
  best_.space().for_each([&](StateIndex, const Point& state) { result.push_back(scale.at(x_slots, state)); });
  return result;
}

double NpgTruth::range_ratio(const RowTable& values, const Vector& scales) const {
  double ratio = 0;
  for (const Run& run : best_.stencil.runs()) {
    for (StateIndex k = 0; k < run.length; ++k)
      ratio = std::max(ratio, range_of_choices(run, k, values) / scales[run.first + k]);
  }
  return ratio;
}

StateScale NpgTruth::scale() {
  PoissonSeries first(best_);
  SoftmaxPolicy start(model_, first_, StateScale());
  first.solve(first.weights_of(start));
  if (options_.scale == StepScale::theorem) {
    RowTable values;
    row_values(best_.stencil, best_.solution.h, values);
    return {2, 2 * std::max({range_ratio(first.values, squares_), range_ratio(values, squares_), 1e-300})};
  }
  double largest = 1e-300;
  best_.stencil.for_each_state([&](const Run& run, StateIndex k, const Point&) {
    const double base = first.solution.h[run.first + k] - first.solution.gain;
    for (int row = 0; row < std::ssize(run.pattern->rows); ++row)
      largest = std::max(largest, std::abs(base + first.values[run.entry(row, k)]));
  });
  return {0, largest};
}

double NpgTruth::record(Critic& critic, const StateScale& scale) {
  if (auto* learned = dynamic_cast<LearnedCritic*>(&critic)) {
    series_.solve(series_.weights_of(*critic.inner()));
    record_error(*learned);
  }
  if (scales_.empty()) scales_ = on_states(scale);
  result_.range_ratio = std::max(result_.range_ratio, range_ratio(series_.values, scales_));
  if (options_.watch) options_.watch(best_.stencil, series_.solution, series_.values);
  return series_.solution.gain;
}

void NpgTruth::record_error(LearnedCritic& critic) {
  const Patterns& patterns = *best_.patterns;
  Vector estimate(model_.action_count());
  Point situation;
  double largest = 0;
  double mean = 0;
  best_.stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    for (std::size_t o = 0; o < patterns.observations().size(); ++o) {
      situation = state;
      situation.insert(situation.end(), patterns.observations()[o].begin(), patterns.observations()[o].end());
      critic.q(situation, estimate);
      Bracket errors;
      for (std::size_t a = 0; a < estimate.size(); ++a) {
        const int row = run.pattern->row_of[o * estimate.size() + a];
        if (row == Pattern::not_allowed) continue;
        const double error = estimate[a] - series_.values[run.entry(row, k)];
        errors = {std::min(errors.lower, error), std::max(errors.upper, error)};
      }
      const double weighted = errors.width() / 2 / squares_[run.first + k];
      largest = std::max(largest, weighted);
      mean += best_.law[run.first + k] * patterns.observation_probabilities()[o] * weighted;
    }
  });
  result_.largest_errors.push_back(largest);
  result_.mean_errors.push_back(mean);
}

NpgResult::Truth NpgTruth::finish(const Vector& costs) {
  const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
  result_.box = best_.space().box();
  result_.states = best_.stencil.size();
  result_.best_in_class = best_.solution.gain;
  result_.regret = total - double(costs.size()) * result_.best_in_class;
  result_.first_excess = costs.front() - result_.best_in_class;
  result_.last_excess = costs.back() - result_.best_in_class;
  if (result_.optimum) result_.regret_to_optimum = total - double(costs.size()) * *result_.optimum;
  for (StateIndex state = 0; state < result_.states; ++state) {
    const double weight = best_.law[state] * best_.control.share_at(state);
    result_.inner_share += weight;

    result_.bound += weight * scales_[state];
  }
  result_.bound *= std::sqrt(options_.iterations * std::log(model_.action_count()) / 2);
  return std::move(result_);
}

}  // namespace foster
