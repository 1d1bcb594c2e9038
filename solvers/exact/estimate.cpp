#include "solvers/exact/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/exact/ladder.hpp"
#include "solvers/exact/reach.hpp"
#include "solvers/exact/runaway.hpp"

namespace foster {
namespace {

/// A cost that still rises in step with a box of this many states is given up on.
constexpr StateIndex hopeless_size = 300'000;

/// Says whether a larger box would help.
bool should_grow(Ladder& ladder, const SolveOptions& options) {
  Solution& result = ladder.result;
  const Truncation& now = *result.truncation;
  const double error = result.cost.relative_error();
  result.converged =
      !ladder.short_of_landmarks && error <= std::min(options.tolerance, loosest_tolerance) && ladder.values_settled();
  if ((result.converged && error <= ladder.aim()) || now.stencil.is_whole() || !options.box.empty()) return false;
  if (ladder.short_of_landmarks) return true;
  const bool walls_are_far =
      std::ranges::all_of(ladder.walls, [&](const Wall& wall) { return wall.error < now.solution.error; });
  if (now.solution.error > ladder.aim() * std::max(1.0, std::abs(now.solution.gain)) && walls_are_far) {
    result.note = "rounding keeps the equations from being solved more closely";
    return false;
  }
  return !ladder.keeps_rising() || (now.stencil.size() < hopeless_size && now.solution.gain <= options.ceiling);
}

void give_status(Ladder& ladder, const Model& model, const SolveOptions& options, std::optional<int> runaway) {
  Solution& result = ladder.result;
  const auto add_note = [&](const std::string& text) { result.note += (result.note.empty() ? "" : "; ") + text; };
  const double settled = std::clamp(options.tolerance, SolveOptions().tolerance, loosest_tolerance);

  if (ladder.short_of_landmarks) {
    add_note("the box stops short of a constant that the state is compared with, or of a state asked for");
  } else if (runaway) {
    add_note(fmt::format("far beyond the box, {} no longer drifts back", model.state[*runaway].name));
  } else if (result.cost.relative_error() <= settled) {
    result.status = Status::estimated;
    ladder.find_relaxation();
  }
  if (result.status == Status::inconclusive) {
    result.cost = {};
    result.converged = false;
    if (!result.attempts.empty())
      add_note(fmt::format("the truncated cost {} {}", ladder.keeps_rising() ? "keeps rising with the box:" : "was",
                           ladder.last_costs()));
  }
  if (result.converged) result.note.clear();
  for (Solution::Figure& at : result.at) {
    if (result.status == Status::inconclusive || at.relative_error() > settled) at = {};
  }
}

}  // namespace

Solution estimate_on_boxes(const Model& model, const Problem& problem, const SolveOptions& options,
                           const Budget& budget) {
  const PulseScope scope(budget);
  std::optional<Ladder> ladder;
  try {
    Box box = options.box.empty() ? first_box(model) : box_with_sides(model, options.box);
    ladder.emplace(model, problem, options, budget);
    for (;;) {
      ladder->add(ladder->solve(reachable_states(ladder->patterns(), box)));
      if (!should_grow(*ladder, options)) break;
      box = ladder->next_box(0.4 * ladder->aim() * std::max(1.0, std::abs(*ladder->result.cost.value)), true);
    }
  } catch (const OutOfBudget& error) {
    if (!ladder) return {.at = std::vector<Solution::Figure>(options.at.size()), .note = error.what()};
    ladder->result.note = error.what();
  }

  const std::shared_ptr<Truncation>& last = ladder->result.truncation;
  give_status(*ladder, model, options,
              last && ladder->result.cost.relative_error() <= loosest_tolerance ? runaway_variable(*last, problem)
                                                                                : std::nullopt);
  return std::move(ladder->result);
}

}  // namespace foster
