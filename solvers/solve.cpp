#include "solvers/solve.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lib/policy/parts.hpp"
#include "lib/policy/rule.hpp"
#include "lib/sim/simulate.hpp"
#include "solvers/certify/instability.hpp"
#include "solvers/certify/polynomial_bounds.hpp"
#include "solvers/certify/table_bounds.hpp"
#include "solvers/exact/estimate.hpp"
#include "solvers/exact/ladder.hpp"
#include "solvers/exact/tables.hpp"

namespace foster {
namespace {

/// A finite model with more states than this is first tried on a smaller box, like an infinite one.
constexpr double large_finite_model = 3e6;
/// A deeper grid is tried only if it has at most this many pieces along the long variables.
constexpr double most_deep_pieces = 700;
/// Bounds further apart than this, relatively, give no value.
constexpr double too_wide = 0.1;

bool is_small(const Model& model) {
  if (!model.is_finite()) return false;
  double states = 1;
  for (const Variable& variable : model.state) states *= is_long(variable) ? double(variable.range.size()) : 1;
  return states <= large_finite_model;
}

class Proving {
 public:
  Proving(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget)
      : model_(model), problem_(problem), options_(options), budget_(budget) {
    best_.at.resize(options.at.size());
  }

  /// The best that can be proved, with the status `inconclusive` and the reason if that is nothing.
  Solution run() {
    if (has_many_dimensions(model_) && options_.box.empty()) attempt(0.5, &Proving::without_a_box);

    if (!best_.converged && (!is_small(model_) || !options_.box.empty())) attempt(0.85, &Proving::beyond_a_box);
    if (model_.is_finite() && best_.status == Status::inconclusive) attempt(0.9, &Proving::as_a_whole);
    return std::move(best_);
  }

 private:
  /// Leaves a share of the time for the checker, and for an estimate if the proof fails.
  void attempt(double share, void (Proving::*method)(Question&)) {
    const auto obstacle = try_to_prove([&] {
      Question question(model_, problem_, budget_.share(share));
      (this->*method)(question);
    });
    if (obstacle && best_.status == Status::inconclusive) best_.note = *obstacle;
  }

  void keep(Solution solution) {
    const bool is_better = solution.status != Status::inconclusive &&
                           (!best_.cost.upper || !best_.cost.lower || solution.cost.error < best_.cost.error);
    if (is_better || !best_.certificate) best_ = std::move(solution);
  }

  void as_a_whole(Question& question) { keep(table_bounds(question, nullptr, options_, budget_)); }

  void without_a_box(Question& question) {
    const auto certificate = std::make_shared<const Certificate>(polynomial_bounds(question));
    const Estimate& bounds = certificate->claimed.cost;
    best_.certificate = certificate;
    best_.cost = {bounds};
    if (!bounds.lower || !bounds.upper) return;
    best_.status = Status::certified;
    best_.cost = Solution::Figure::between(*bounds.lower, *bounds.upper);
    best_.converged = best_.cost.relative_error() <= options_.tolerance && options_.at.empty();
    if (!best_.converged)
      best_.note = "polynomial functions bring the bounds no closer; `simulate` estimates a policy's cost";
    if (problem_.policy) return;
    best_.best_policy =
        thresholded(policy_from_json(model_, nlohmann::json::parse(certificate->best_policy)), problem_.threshold);
  }

  /// Looks for a Lyapunov function and for a proof of infinite cost by turns, on ever deeper grids.
  void beyond_a_box(Question& question) {
    Box landmarks;
    const std::optional<std::string> no_box = try_to_prove([&] { landmarks = first_landmarks(question.budget()); });

    for (const int depth : {0, 1, 3, 6, 12}) {
      if (depth > (no_box ? 0 : 1) && std::pow(depth + 1, long_count(model_)) > most_deep_pieces) break;
      question.budget().progress("looking for a Lyapunov function");
      if (const auto family = no_box ? nullptr : LyapunovFamily::find(question, depth, landmarks)) {
        return keep(table_bounds(question, family.get(), options_, budget_));
      }
      if (best_.cost.upper || depth > 3) continue;
      if (std::optional<Certificate> certificate = find_instability(question, depth))
        return conclude_unstable(std::move(*certificate));
    }
    throw Rejected(no_box.value_or("no Lyapunov function is found"));
  }

  /// Where the model and the policy stop changing, as far as a small box shows. A fault there is reported at once.
  Box first_landmarks(const Budget& budget) const {
    Box box = first_box(model_);
    Patterns patterns(model_, budget);
    const Stencil stencil(patterns, box);
    box = hull(box, landmark_box(stencil, problem_));
    for (int i = 0; i < model_.state_size(); ++i) {
      const Variable& variable = model_.state[i];
      // A huge bounded range is beyond the box too.
      const Int most =
          variable.range.is_bounded() && is_long(variable) ? variable.range.size() / 8 : Range::unbounded / 8;
      box[i] = {variable.range.clip(variable.start - std::min(2 * (variable.start - box[i].min), most)),
                variable.range.clip(variable.start + std::min(2 * (box[i].max - variable.start), most))};
    }
    return box;
  }

  void conclude_unstable(Certificate certificate) {
    best_ = {.status = Status::unstable, .converged = true, .growth = certificate.claimed.growth, .at = best_.at};
    const Estimate& growth = best_.growth;
    if (growth.lower && growth.upper && *growth.upper - *growth.lower <= too_wide * *growth.upper)
      best_.growth.value = (*growth.lower + *growth.upper) / 2;
    best_.certificate = std::make_shared<const Certificate>(std::move(certificate));
  }

  const Model& model_;
  const Problem& problem_;
  const SolveOptions& options_;
  const Budget& budget_;
  Solution best_;
};

/// An estimate, with whatever was proved beside it.
Solution combined(Solution estimated, Solution proved) {
  const Estimate& bounds = proved.cost;
  const std::optional<double>& value = estimated.cost.value;
  const bool agrees = value && bounds.lower.value_or(*value) <= *value + estimated.cost.error &&
                      *value - estimated.cost.error <= bounds.upper.value_or(*value);
  if (proved.status == Status::certified && !(agrees && estimated.converged)) return proved;
  if (value && !agrees)
    estimated = {.at = std::vector<Solution::Figure>(estimated.at.size()),
                 .note = "the truncated cost settled outside the proved bounds"};
  if (agrees) estimated.cost.value = std::clamp(*value, bounds.lower.value_or(*value), bounds.upper.value_or(*value));
  estimated.cost.lower = bounds.lower;
  estimated.cost.upper = bounds.upper;
  estimated.certificate = proved.certificate;
  if (estimated.attempts.empty()) estimated.attempts = proved.attempts;
  if (!proved.note.empty() && !estimated.note.starts_with(proved.note))
    estimated.note += (estimated.note.empty() ? "not proved: " : "; not proved: ") + proved.note;
  return estimated;
}

/// A short run, whose length and so whose answer do not depend on the clock.
bool is_seen_to_diverge(const Model& model, Policy& policy) try {
  return !simulate(model, policy, {.steps = std::clamp(4'000'000 / model.action_count(), 100, 200'000)}).cost.value;
} catch (const OutOfBudget&) {
  return false;
}

}  // namespace

bool has_many_dimensions(const Model& model) { return model.unbounded_count() >= 5; }

/// An estimate rounds the draws, so it is void if their tails lead where it has never been.
Solution estimate(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget) {
  Solution result = estimate_on_boxes(model, problem, options, budget);
  if (result.status != Status::estimated || result.truncation->patterns->rounded_laws().empty()) return result;
  bool needs_tails = false;
  try_to_prove([&] {
    Mixer mixer(model, budget);
    needs_tails = find_closed_set(mixer, make_grid(model, 0), {}).needs_tails;
  });
  if (!needs_tails) return result;
  return {.at = std::vector<Solution::Figure>(options.at.size()),
          .note = "the far tail of a draw may lead to states that its likely values never reach"};
}

Solution solve(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget) {
  if (!(options.tolerance > 0)) throw InputError("the tolerance must be positive, not {:g}", options.tolerance);
  const PulseScope scope(budget);
  const double started = budget.seconds();
  Solution result = Proving(model, problem, options, budget).run();
  const bool is_final =
      result.converged || (result.status == Status::certified &&
                           (!options.box.empty() || result.cost.relative_error() <= loosest_tolerance));
  if (!is_final) result = combined(estimate(model, problem, options, budget), std::move(result));
  const Conduct conduct = problem.conduct();
  if (result.status == Status::estimated && problem.policy && !conduct.rule && !conduct.fallback) {
    result.note = "this assumes that the policy behaves beyond the box, where nothing is known of it";
  }
  if (result.status == Status::certified && result.cost.relative_error() > too_wide) result.cost.value.reset();
  result.seconds = budget.seconds() - started;
  return result;
}

PolicyPtr found_policy(const Solution& solution, const Problem& problem) {
  if (problem.policy) return problem.policy;
  if (solution.best_policy) return solution.best_policy;
  const Truncation& last = *solution.truncation;
  const Model& model = last.stencil.model();
  PolicyTable table = minimiser_table(
      last.stencil, last.solution, [&](StateIndex state) { return solution.distortion[state] <= loosest_tolerance; });
  if (!problem.threshold) {
    const auto maxweight = std::make_shared<Rule>(model, "maxweight");
    table.looks_inward = !last.stencil.is_whole() && is_seen_to_diverge(model, *maxweight);
    return std::make_shared<TablePolicy>(model, std::move(table), maxweight);
  }
  const auto inner = std::make_shared<TablePolicy>(model, std::move(table), problem.threshold->fallback());
  return std::make_shared<ThresholdedPolicy>(inner, *problem.threshold);
}

}  // namespace foster
