#include "solvers/exact/solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/policy/rule.hpp"
#include "lib/policy/table.hpp"
#include "solvers/exact/walls.hpp"
#include "solvers/linear/relaxation.hpp"

namespace foster {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// A value whose relative error is above this has not settled, whatever the tolerance.
constexpr double unsettled = 1e-2;
/// Enough to tell how much each wall matters.
constexpr double rough_law = 0.2;
/// A cost that still rises in step with a box of this many states is given up on.
constexpr StateIndex hopeless_size = 500'000;
/// The relaxation time is that of the largest box tried whose elimination takes at most this many multiply-adds.
constexpr double relaxation_work = 1e8;
constexpr double whole_relaxation_work = 5e9;

double relative(const Solution::Figure& figure) {
  const double ratio = figure.value ? figure.error / std::max(1.0, std::abs(*figure.value)) : infinity;
  return std::isnan(ratio) ? infinity : ratio;
}

class Growth {
 public:
  Growth(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget)
      : model_(model), problem_(problem), options_(options), budget_(budget) {}

  Solution run() {
    const double started = budget_.seconds();
    result_.at.resize(options_.at.size());
    try {
      patterns_ = std::make_shared<Patterns>(model_, budget_);
      Box box = options_.box.empty() ? first_box(model_) : box_with_sides(model_, options_.box);
      while (attempt(box)) continue;
    } catch (const OutOfBudget& error) {
      result_.note = error.what();
    }
    conclude();
    result_.seconds = budget_.seconds() - started;
    return std::move(result_);
  }

 private:
  /// Solves on a box. Says whether to go on, and if so to which box.
  bool attempt(Box& box) {
    budget_.progress(fmt::format("solving on the box {}", describe_box(model_, box)));
    const std::shared_ptr<Truncation> previous = result_.truncation;
    const double tolerance = std::min(options_.tolerance, unsettled);
    const double aim = options_.tables ? std::max(tolerance / 100, std::min(tolerance, 1e-7)) : tolerance;
    const auto now = std::make_shared<Truncation>(patterns_, problem_, box, aim / 100, previous.get());
    const bool whole = now->stencil.is_whole();
    if (!whole) now->find_law(rough_law);
    const std::vector<Wall> walls = whole ? std::vector<Wall>() : measure_walls(*now);
    double wall_error = 0;
    for (const Wall& wall : walls) wall_error += wall.error;

    result_.truncation = now;
    result_.attempts.push_back({box, now->stencil.size(), now->solution.gain});
    if (options_.relaxation && (small_.empty() || now->stencil.size() < 100'000)) small_.push_back(now);
    record(*now, whole ? now.get() : previous.get(), wall_error);

    Box needed = landmark_box(now->stencil, problem_);
    for (const Point& state : options_.at) {
      for (std::size_t i = 0; i < needed.size(); ++i) {
        needed[i] = {std::min(needed[i].min, state[i]), std::max(needed[i].max, state[i])};
      }
    }
    Box past = box;
    short_of_landmarks_ = !whole && grow_past(model_, needed, past);
    const double scale = std::max(1.0, std::abs(now->solution.gain));
    const bool values_met = std::ranges::all_of(result_.at, [&](const auto& at) { return relative(at) <= tolerance; });
    result_.converged = !short_of_landmarks_ && relative(result_.cost) <= tolerance && values_met;
    if ((result_.converged && relative(result_.cost) <= aim) || whole || !options_.box.empty()) return false;
    if (now->solution.error > aim * scale && wall_error < now->solution.error && !short_of_landmarks_) {
      result_.note = "rounding keeps the equations from being solved more closely";
      return false;
    }
    if (keeps_rising() && now->stencil.size() > hopeless_size && !short_of_landmarks_) return false;

    box = grown_box(model_, box, walls, 0.4 * aim * scale);
    // Relative values far out feel walls that the cost does not, so for them every wall moves further.
    for (int extra = 0; extra < 2 && !values_met && relative(result_.cost) <= tolerance; ++extra) {
      box = grown_box(model_, box, walls, infinity);
    }
    box = hull(box, past);
    return true;
  }

  /// Takes each value's change from the box before as a measure of its error.
  void record(const Truncation& now, const Truncation* before, double wall_error) {
    const FiniteSolution& solution = now.solution;
    const bool fixed_box = !options_.box.empty();
    const double change = before != nullptr ? std::abs(solution.gain - before->solution.gain)
                          : fixed_box       ? 0
                                            : infinity;
    result_.cost = {{solution.gain}, std::max(change, wall_error + solution.error)};

    const Vector earlier = fixed_box ? solution.h
                           : before == nullptr
                               ? Vector(solution.h.size(), infinity)
                               : carried(before->solution.h, before->space(), now.space(), false, infinity);
    const auto figure = [&](StateIndex state) {
      const double value = solution.h[state];
      const double own_error = solution.error * std::abs(value) / std::max(1.0, std::abs(solution.gain));
      return Solution::Figure{{value}, std::max(std::abs(value - earlier[state]), own_error)};
    };
    result_.distortion.resize(solution.h.size());
    for (StateIndex state = 0; state < now.stencil.size(); ++state)
      result_.distortion[state] = float(relative(figure(state)));
    for (std::size_t k = 0; k < options_.at.size(); ++k) {
      const StateIndex state = now.space().find(options_.at[k]);
      if (state != no_state) result_.at[k] = figure(state);
      const bool well_inside = before != nullptr && before->space().lines().contains(options_.at[k]);
      if (state == no_state && (before == &now || (well_inside && relative(result_.cost) <= unsettled))) {
        throw InputError("the start does not reach the state {}", model_.describe(options_.at[k]));
      }
    }
  }

  bool keeps_rising() const {
    const auto& attempts = result_.attempts;
    if (attempts.size() < 4) return false;
    const auto rise = [&](std::ptrdiff_t back) {
      return (attempts.end() - back)->cost - (attempts.end() - back - 1)->cost;
    };
    return rise(3) > 0 && rise(2) > 0.5 * rise(3) && rise(1) > 0.5 * rise(2) && relative(result_.cost) > unsettled;
  }

  void conclude() {
    const auto add_note = [&](const std::string& text) { result_.note += (result_.note.empty() ? "" : "; ") + text; };
    if (short_of_landmarks_)
      add_note("the box stops short of a constant that the state is compared with, or of a state asked for");
    const double settled = std::clamp(options_.tolerance, SolveOptions().tolerance, unsettled);
    if (!short_of_landmarks_ && relative(result_.cost) <= settled) {
      result_.status = Status::estimated;
      if (options_.relaxation) find_relaxation();
    } else if (!result_.attempts.empty()) {
      std::vector<std::string> seen;
      for (const auto& attempt : std::span(result_.attempts).last(std::min<std::size_t>(3, result_.attempts.size()))) {
        seen.push_back(fmt::format("{:.6g} on {}", attempt.cost, describe_box(model_, attempt.box)));
      }
      add_note(fmt::format("the truncated cost {}: {}",
                           keeps_rising() ? "keeps rising with the box" : "has not settled", fmt::join(seen, ", ")));
    }
    if (result_.converged) result_.note.clear();
    if (result_.status == Status::inconclusive) result_.cost = {};
    for (Solution::Figure& at : result_.at) {
      if (result_.status == Status::inconclusive || relative(at) > settled) at = {};
    }
  }

  void find_relaxation() {
    const bool only_last = result_.truncation->stencil.is_whole() || !options_.box.empty();
    if (only_last) small_ = {result_.truncation};
    for (; !small_.empty() && !budget_.expired(); small_.pop_back()) {
      const Truncation& truncation = *small_.back();
      try {
        const auto time =
            relaxation_time(truncation.stencil.chain(truncation.solution.weights), truncation.stencil.start(),
                            only_last ? whole_relaxation_work : relaxation_work, budget_);
        if (time) result_.relaxation = {*time, truncation.space().box()};
        return;
      } catch (const OutOfBudget&) {
        continue;
      }
    }
  }

  const Model& model_;
  const Problem& problem_;
  const SolveOptions& options_;
  const Budget& budget_;
  std::shared_ptr<Patterns> patterns_;
  Solution result_;
  bool short_of_landmarks_ = false;
  std::vector<std::shared_ptr<Truncation>> small_;  // candidates for the relaxation time
};

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array names{"inconclusive", "estimated", "certified", "unstable"};
  return names[std::size_t(status)];
}

Solution solve(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget) {
  if (!(options.tolerance > 0)) throw InputError("the tolerance must be positive, not {:g}", options.tolerance);
  return Growth(model, problem, options, budget).run();
}

PolicyPtr found_policy(const Solution& solution, const Problem& problem) {
  if (problem.policy) return problem.policy;
  const Stencil& stencil = solution.truncation->stencil;
  const Model& model = stencil.model();
  PolicyTable table{stencil.shared_space(), stencil.patterns().observations()};
  Vector choice;
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point&) {
    greedy_probabilities(run, k, solution.truncation->solution.preference, model.action_count(), choice);
    table.push_back(solution.distortion[run.first + k] <= unsettled ? &choice : nullptr);
  });
  if (!problem.threshold)
    return std::make_shared<TablePolicy>(model, std::move(table), std::make_shared<Rule>(model, "maxweight"));
  const auto inner = std::make_shared<TablePolicy>(model, std::move(table), problem.threshold->fallback());
  return std::make_shared<ThresholdedPolicy>(inner, *problem.threshold);
}

}  // namespace foster
