#include "solvers/exact/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/exact/reach.hpp"
#include "solvers/linear/relaxation.hpp"

namespace foster {
namespace {

/// Enough to tell how much each wall matters.
constexpr double rough_law = 0.2;
/// The relaxation time is that of the largest box tried whose elimination takes at most this many multiply-adds.
constexpr double relaxation_work = 5e7;
constexpr StateIndex relaxation_states = 30'000;
constexpr double whole_relaxation_work = 5e9;

}  // namespace

History::History(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget)
    : model_(model),
      problem_(problem),
      options_(options),
      budget_(budget),
      aim_(std::min(options.tolerance, loosest_tolerance)),
      patterns_(std::make_shared<Patterns>(model, budget)) {
  if (options.tables) aim_ = std::max(aim_ / 100, std::min(aim_, 1e-7));
  result.at.resize(options.at.size());
  for (const Point& state : options.at) asked_ = hull_with(asked_, state);
}

std::shared_ptr<Truncation> History::solve(StateSpace states) {
  budget_.progress(fmt::format("solving on the box {}", describe_box(model_, states.box())));
  // With no walls the equations may take all of the error, which is worth the lost digit only if they are many.
  const bool takes_all = states.size() > parallel_size && states.box() == all_values(model_);
  const double tolerance = aim_ / (!options_.at.empty() ? 1000 : takes_all ? 1.25 : 30);
  return std::make_shared<Truncation>(patterns_, problem_, std::move(states),
                                      IterationOptions{tolerance, unit_of_zero_},
                                      (warm_ ? std::exchange(warm_, nullptr) : result.truncation).get());
}

const Truncation& History::warm_up(StateSpace states) {
  budget_.progress(fmt::format("solving on the box {}", describe_box(model_, states.box())));
  warm_ = std::make_shared<Truncation>(patterns_, problem_, std::move(states), IterationOptions{1e-2}, warm_.get());
  return *warm_;
}

bool History::has_several_gains() const {
  const Vector& gains = result.truncation->solution.gains;
  return !gains.empty() && std::ranges::max(gains) - std::ranges::min(gains) > aim_ * scale();
}

double History::value_unit() const { return scale() / std::max(result.truncation->stencil.fastest_rate(), 1e-300); }

Solution::Figure History::cost_between(double lower, double upper) {
  if (lower > 0 || upper < 0 || !result.truncation) return Solution::Figure::between(lower, upper);
  if (result.truncation->law.empty()) result.truncation->find_law(rough_law);
  unit_of_zero_ = result.truncation->unit_of_zero();
  return {{0, lower, upper}, upper - lower, unit_of_zero_};
}

void History::add(const std::shared_ptr<Truncation>& now) {
  const bool whole = now->stencil.is_whole();
  const bool may_be_zero = !(std::abs(now->solution.gain) > now->solution.error);
  if (!whole || may_be_zero) now->find_law(rough_law);
  unit_of_zero_ = now->law.empty() ? 0 : now->unit_of_zero();
  walls = whole ? std::vector<Wall>() : measure_walls(*now);
  const std::shared_ptr<Truncation> previous = std::exchange(result.truncation, now);
  result.attempts.push_back({now->space().box(), now->stencil.size(), now->solution.gain, now->solution.error});
  if (is_stiff() && now->plan.direct && (problem_.policy || model_.action_count() == 1)) {
    // Elimination finds the law with no subtraction, where the relative values have cancelled.
    now->find_law();
    result.attempts.back().cost = now->mean_cost();
    result.attempts.back().error = 1e-6 * now->unit_of_zero();
  }
  if (options_.relaxation && (small_.empty() || now->stencil.size() < relaxation_states)) small_.push_back(now);
  compare(*now, whole ? now.get() : previous.get());
  landmarks_ = hull(landmark_box(now->stencil, problem_), asked_);
  Box past = now->space().box();
  short_of_landmarks = !whole && grow_past(model_, landmarks_, past);
}

/// Takes each value's change from the box before as a measure of its error.
void History::compare(const Truncation& now, const Truncation* before) {
  const FiniteSolution& solution = now.solution;
  const bool fixed_box = !options_.box.empty();
  const double change = before != nullptr ? std::abs(solution.gain - before->solution.gain) : fixed_box ? 0 : infinity;
  double error = solution.error;
  for (const Wall& wall : walls) error += wall.error;
  // However small the change, it is no sign of settling while the mass stays at a wall and the changes do not shrink.
  const double noise =
      4 * (solution.error + (before == nullptr ? 0 : before->solution.error)) + 1e-13 * std::abs(solution.gain);
  const bool shrinks = change <= noise || (std::isfinite(last_change_) && change < 0.5 * last_change_);
  if (std::ranges::any_of(walls, &Wall::crowded) && (!shrinks || (fixed_box && error > noise))) error = infinity;
  last_change_ = change;
  result.cost = {{solution.gain}, std::max(change, error), unit_of_zero_};

  Vector moved;
  if (!fixed_box && before != &now)
    moved = before == nullptr ? Vector(solution.h.size(), infinity)
                              : carried(before->solution.h, before->space(), now.space(), false, infinity);
  const Vector& earlier = moved.empty() ? solution.h : moved;
  const double share = solution.error == 0 ? 0 : solution.error / scale();
  const double unit = value_unit();
  const auto figure = [&](StateIndex state) {
    const double value = solution.h[state];
    return Solution::Figure{
        {value},
        std::max(std::abs(value - earlier[state]),
                 state == now.stencil.start() ? 0 : std::max(share, 1e-13) * std::max(std::abs(value), unit)),
        unit};
  };
  result.distortion.resize(solution.h.size());
  for_each_index(solution.h.size(), [&](std::size_t state) {
    result.distortion[state] = float(figure(StateIndex(state)).relative_error());
  });
  for (std::size_t k = 0; k < options_.at.size(); ++k) {
    const StateIndex state = now.space().find(options_.at[k]);
    if (state != no_state) result.at[k] = figure(state);
    const bool well_inside = before != nullptr && before->space().lines().contains(options_.at[k]);
    if (state == no_state && (before == &now || (well_inside && result.cost.relative_error() <= loosest_tolerance))) {
      throw InputError("the start does not reach the state {}", model_.describe(options_.at[k]));
    }
    // On one box nothing shows how the walls distort a value.
    if (fixed_box && before != &now) result.at[k].error = infinity;
  }
}

bool History::values_settled() const {
  return std::ranges::all_of(result.at, [this](const auto& at) {
    return at.relative_error() <= std::min(options_.tolerance, loosest_tolerance);
  });
}

bool History::keeps_rising() const {
  const auto& attempts = result.attempts;
  if (attempts.size() < 4) return false;
  const auto rise = [&](std::ptrdiff_t back) {
    return (attempts.end() - back)->cost - (attempts.end() - back - 1)->cost;
  };
  return rise(3) > 0 && rise(2) > 0.5 * rise(3) && rise(1) > 0.5 * rise(2) &&
         result.cost.relative_error() > loosest_tolerance;
}

Box History::next_box(double target, bool past_landmarks) const {
  Box past = result.truncation->space().box();
  const Box box = grown_box(model_, past, walls, target);
  if (past_landmarks || !asked_.empty()) grow_past(model_, past_landmarks ? landmarks_ : asked_, past);
  if (values_settled() || result.cost.relative_error() > options_.tolerance) return hull(box, past);
  // Relative values far out feel walls that the cost does not, so for them every wall moves further.
  return hull(grown_box(model_, grown_box(model_, box, walls, infinity), walls, infinity), past);
}

std::string History::last_costs() const {
  std::vector<std::string> seen;
  const Box* last = nullptr;
  for (const Solution::Attempt& attempt : result.attempts) {
    if (!attempt.is_known() || (last != nullptr && *last == attempt.box)) continue;
    last = &attempt.box;
    seen.push_back(fmt::format("{:.6g} on {}", attempt.cost, describe_box(model_, attempt.box)));
    if (seen.size() > 3) seen.erase(seen.begin());
  }
  return fmt::format("{}", fmt::join(seen, ", "));
}

void History::find_relaxation() {
  if (!options_.relaxation || !result.truncation) return;
  const bool only_last = result.truncation->stencil.is_whole() || !options_.box.empty();
  if (only_last) small_ = {result.truncation};
  for (; !small_.empty() && !budget_.expired(); small_.pop_back()) {
    const Truncation& truncation = *small_.back();
    if (!truncation.plan.can_eliminate) continue;
    try {
      const auto time =
          relaxation_time(truncation.stencil.chain(truncation.solution.weights), truncation.stencil.start(),
                          only_last ? whole_relaxation_work : relaxation_work, budget_);
      if (time) result.relaxation = {*time, truncation.space().box()};
      return;
    } catch (const OutOfBudget&) {
      continue;
    }
  }
}

}  // namespace foster
