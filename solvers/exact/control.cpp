#include "solvers/exact/control.hpp"

#include <algorithm>

#include "lib/model/fault.hpp"
#include "solvers/linear/threads.hpp"

namespace foster {
namespace {

template <class Share>
RowTable policy_weights(const Stencil& stencil, Policy& policy, Share share_of) {
  policy.anticipate(stencil.space());
  RowTable weights(stencil.row_table_size());
  Vector probabilities;
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    if ((run.first + k) % 1024 == 0) stencil.patterns().budget().check_time();
    const double share = share_of(run.first + k);
    if (share == 0) return;
    action_probabilities(stencil.patterns(), policy, state, probabilities);
    add_row_weights(stencil, run, k, probabilities, share, weights);
  });
  return weights;
}

}  // namespace

void action_probabilities(const Patterns& patterns, Policy& policy, std::span<const Int> state, Vector& out) {
  const std::size_t actions = patterns.model().action_count();
  out.resize(patterns.observations().size() * actions);
  thread_local Point situation;
  for (std::size_t o = 0; o < patterns.observations().size(); ++o) {
    pulse();
    situation.assign(state.begin(), state.end());
    situation.insert(situation.end(), patterns.observations()[o].begin(), patterns.observations()[o].end());
    try {
      policy.probabilities(situation, std::span(out).subspan(o * actions, actions));
    } catch (const Fault& fault) {
      throw fault.at(patterns.model(), situation);
    }
  }
}

void greedy_probabilities(const Run& run, StateIndex k, const RowTable& values, int actions, Vector& out) {
  const std::vector<int>& row_of = run.pattern->row_of;
  out.assign(row_of.size(), 0);
  const auto value = [&](int row) { return row == Pattern::not_allowed ? infinity : values[run.entry(row, k)]; };
  for (auto first = row_of.begin(); first != row_of.end(); first += actions) {
    out[std::ranges::min_element(first, first + actions, {}, value) - row_of.begin()] = 1;
  }
}

void add_row_weights(const Stencil& stencil, const Run& run, StateIndex k, const Vector& probabilities, double share,
                     RowTable& weights) {
  const Vector& chances = stencil.patterns().observation_probabilities();
  const std::size_t actions = probabilities.size() / chances.size();
  for (std::size_t o = 0, entry = 0; o < chances.size(); ++o) {
    for (std::size_t action = 0; action < actions; ++action, ++entry) {
      const int row = run.pattern->row_of[entry];
      if (row != Pattern::not_allowed) weights[run.entry(row, k)] += share * chances[o] * probabilities[entry];
    }
  }
}

Control Control::following(const Stencil& stencil, Policy& policy) {
  return {policy_weights(stencil, policy, [](StateIndex) { return 1.0; })};
}

Control Control::under(const Stencil& stencil, const Threshold& threshold) {
  Control control{.share = Vector(stencil.size())};
  stencil.space().for_each(
      [&](StateIndex index, const Point& state) { control.share[index] = threshold.inner_share(state); });
  control.fixed =
      policy_weights(stencil, *threshold.fallback(), [&](StateIndex index) { return 1 - control.share[index]; });
  return control;
}

RowTable greedy_weights(const Stencil& stencil, const Control& control, const RowTable& values) {
  RowTable weights = control.fixed;
  if (control.is_fixed()) return weights;
  weights.resize(stencil.row_table_size());
  share_out(stencil.runs().size(), threads_for(stencil.size()), [&](std::size_t first, std::size_t end) {
    for (const Run& run : stencil.runs().subspan(first, end - first)) {
      for (const Pattern::Group& group : run.pattern->groups) {
        for (StateIndex k = 0; k < run.length; ++k) {
          weights[run.entry(run.least_row(group, k, values), k)] += control.share_at(run.first + k) * group.probability;
        }
      }
    }
  });
  return weights;
}

}  // namespace foster
