#include "solvers/exact/tables.hpp"

#include <fmt/format.h>

#include "solvers/exact/reach.hpp"

namespace foster {
namespace {

std::vector<std::string> column_names(const Model& model, int slots, std::initializer_list<std::string> others) {
  std::vector<std::string> names;
  names.reserve(slots + others.size());
  for (int slot = 0; slot < slots; ++slot) {
    const std::string& name = model.variable(slot).name;
    names.push_back(std::ranges::count(others, name) == 0 ? name : "variable " + name);
  }
  names.insert(names.end(), others);
  return names;
}

}  // namespace

void policy_at(const Truncation& truncation, const Problem& problem, const RowTable& preference, const Run& run,
               StateIndex k, const Point& state, Vector& out) {
  if (problem.policy) return action_probabilities(*truncation.patterns, *problem.policy, state, out);
  greedy_probabilities(run, k, preference, truncation.stencil.model().action_count(), out);
  if (!problem.threshold) return;
  Vector fallback;
  action_probabilities(*truncation.patterns, *problem.threshold->fallback(), state, fallback);
  const double share = problem.threshold->inner_share(state);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = share * out[i] + (1 - share) * fallback[i];
}

std::string Table::to_csv() const {
  std::string text = fmt::format("{}\n", fmt::join(columns, ","));
  for (auto row = cells.begin(); row != cells.end(); row += std::ssize(columns)) {
    fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(row, row + std::ssize(columns), ","));
  }
  return text;
}

Table state_table(const Solution& solution, double tolerance) {
  Truncation& truncation = *solution.truncation;
  const Model& model = truncation.stencil.model();
  truncation.find_law();
  const StateSpace reachable = reachable_states(*truncation.patterns, truncation.space().box());
  Table table{column_names(model, model.state_size(), {"value", "probability"})};
  truncation.space().for_each([&](StateIndex index, const Point& state) {
    if (solution.distortion[index] > tolerance || reachable.find(state) == no_state) return;
    table.cells.insert(table.cells.end(), state.begin(), state.end());
    table.cells.insert(table.cells.end(), {truncation.solution.h[index], truncation.law[index]});
  });
  return table;
}

Table action_table(const Solution& solution, const Problem& problem, double tolerance) {
  const Truncation& truncation = *solution.truncation;
  const FiniteSolution& finite = truncation.solution;
  const Model& model = truncation.stencil.model();
  Table table{column_names(model, model.draw_slot(), {"probability", "q"})};
  const StateSpace reachable = reachable_states(*truncation.patterns, truncation.space().box());
  RowTable values;
  row_values(truncation.stencil, finite.h, values);
  Vector probabilities;
  Point slots(model.draw_slot());
  truncation.stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    const StateIndex index = run.first + k;
    if (solution.distortion[index] > tolerance || reachable.find(state) == no_state) return;
    policy_at(truncation, problem, finite.preference.empty() ? values : finite.preference, run, k, state,
              probabilities);
    const double base = finite.h[index] - (finite.gains.empty() ? finite.gain : finite.gains[index]);
    std::size_t entry = 0;
    for (const Point& observation : truncation.patterns->observations()) {
      std::ranges::copy(observation, std::ranges::copy(state, slots.begin()).out);
      for (int action = 0; action < model.action_count(); ++action, ++entry) {
        const int row = run.pattern->row_of[entry];
        if (row == Pattern::not_allowed) continue;
        model.set_action(action, slots);
        table.cells.insert(table.cells.end(), slots.begin(), slots.end());
        table.cells.insert(table.cells.end(), {probabilities[entry], base + values[run.entry(row, k)]});
      }
    }
  });
  return table;
}

PolicyTable minimiser_table(const Stencil& stencil, const FiniteSolution& solution) {
  PolicyTable table{stencil.shared_space(), stencil.patterns().observations()};

  const RowTable preference = solution.preferences(stencil);
  Vector choice;
  std::vector<int> picked;  // the row of each group
  for (const Run& run : stencil.runs()) {
    const std::vector<Pattern::Group>& groups = run.pattern->groups;
    picked.assign(groups.size(), -1);
    for (StateIndex k = 0; k < run.length; ++k) {
      bool is_same = k > 0;
      for (std::size_t g = 0; g < groups.size(); ++g) {
        const int best = run.least_row(groups[g], k, preference);
        is_same &= std::exchange(picked[g], best) == best;
      }
      if (is_same) {
        ++table.runs.back().end;
      } else {
        greedy_probabilities(run, k, preference, stencil.model().action_count(), choice);
        table.push_back(&choice);
      }
    }
  }
  return table;
}

}  // namespace foster
