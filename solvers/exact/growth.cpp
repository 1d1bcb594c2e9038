#include "solvers/exact/growth.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/exact/ladder.hpp"
#include "solvers/exact/reach.hpp"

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
      !ladder.short_of_landmarks && error <= std::min(options.tolerance, unsettled) && ladder.values_settled();
  if ((result.converged && error <= ladder.aim()) || now.stencil.is_whole() || !options.box.empty()) return false;
  if (ladder.short_of_landmarks) return true;
  const bool walls_are_far =
      std::ranges::all_of(ladder.walls, [&](const Wall& wall) { return wall.error < now.solution.error; });
  if (now.solution.error > ladder.aim() * std::max(1.0, std::abs(now.solution.gain)) && walls_are_far) {
    result.note = "rounding keeps the equations from being solved more closely";
    return false;
  }
  return !ladder.keeps_rising() || now.stencil.size() < hopeless_size;
}

void give_status(Ladder& ladder, const Model& model, const SolveOptions& options) {
  Solution& result = ladder.result;
  const auto add_note = [&](const std::string& text) { result.note += (result.note.empty() ? "" : "; ") + text; };
  const double settled = std::clamp(options.tolerance, SolveOptions().tolerance, unsettled);
  const auto deceiving = std::ranges::find(ladder.walls, true, &Wall::deceives);
  if (ladder.short_of_landmarks) {
    add_note("the box stops short of a constant that the state is compared with, or of a state asked for");
  } else if (deceiving != ladder.walls.end()) {
    add_note(fmt::format("far beyond the box, {} no longer drifts back", model.state[deceiving->variable].name));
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

Solution estimate(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget) {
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
  give_status(*ladder, model, options);
  return std::move(ladder->result);
}

PolicyTable minimiser_table(const Stencil& stencil, const FiniteSolution& solution,
                            const std::function<bool(StateIndex)>& keep) {
  PolicyTable table{stencil.shared_space(), stencil.patterns().observations()};
  table.choice_of.reserve(stencil.size());
  const RowTable preference = solution.preferences(stencil);
  Vector choice;
  std::vector<int> picked;  // the row of each group
  for (const Run& run : stencil.runs()) {
    const std::vector<Pattern::Group>& groups = run.pattern->groups;
    picked.assign(groups.size(), -1);
    for (StateIndex k = 0; k < run.length; ++k) {
      bool is_same = k > 0 && table.choice_of.back() != PolicyTable::no_choice;
      for (std::size_t g = 0; g < groups.size(); ++g) {
        const int best = std::ranges::min(groups[g].rows, {}, [&](int row) { return preference[run.entry(row, k)]; });
        is_same &= std::exchange(picked[g], best) == best;
      }
      if (keep && !keep(run.first + k)) {
        table.push_back(nullptr);
      } else if (is_same) {
        table.choice_of.push_back(table.choice_of.back());
      } else {
        greedy_probabilities(run, k, preference, stencil.model().action_count(), choice);
        table.push_back(&choice);
      }
    }
  }
  return table;
}

}  // namespace foster
