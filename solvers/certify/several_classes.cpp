#include "solvers/certify/several_classes.hpp"

#include <algorithm>

#include "solvers/certify/far_states.hpp"
#include "solvers/linear/multichain.hpp"
#include "solvers/linear/vectors.hpp"

namespace foster {
namespace {

StateIndex nearest_state(const StateSpace& space, Point state) {
  for (std::size_t i = 0; i < state.size(); ++i) state[i] = space.box()[i].clip(state[i]);
  return space.find(state);
}

/// The drift of a clipped table, or NaN if a jump clips to no state.
double clipped_drift(const StateSpace& space, const Vector& table, const Point& state, const FarStates::Blend& blend) {
  const double here = table[nearest_state(space, state)];
  double drift = 0;
  Point landing = state;
  for (const auto& [move, share] : blend) {
    for (const Move::Transition& transition : move->transitions) {
      transition.jump->apply(state, landing);
      const StateIndex there = nearest_state(space, landing);
      drift += share * transition.weight.at(state) * (there == no_state ? std::nan("") : table[there] - here);
    }
  }
  return drift;
}

}  // namespace

std::optional<Interval> bound_several_classes(Question& question, Truncation& clipped, OpenBox& open, Family& family) {
  const FiniteSolution& solution = clipped.solution;
  const StateSpace& space = clipped.space();
  const auto [least, most] = std::ranges::minmax(solution.gains);
  const std::optional<Continuation> g = open.fit(family, 1, 1, Rational(least));
  if (!g) return std::nullopt;
  const Chain chain = clipped.stencil.chain(solution.weights);
  const Classes classes = closed_classes(chain);
  const std::vector<bool> is_reached = reached_from(chain, clipped.stencil.start());

  const double noise = 1e-9 * largest_size(solution.gains) * clipped.stencil.fastest_rate();
  double shortfall = solution.error;
  FarStates far(clipped.stencil, open.exits());
  if (far.is_blind()) return std::nullopt;
  for (const Point& state : far.states()) {
    const StateIndex rim = nearest_state(space, state);
    if (rim == no_state) return std::nullopt;
    for (const FarStates::Blend& blend : far.blends(state, question.problem.actors())) {
      const double rise = clipped_drift(space, solution.gains, state, blend);
      if (!(rise >= -noise)) return std::nullopt;
      double residual = clipped_drift(space, solution.h, state, blend);
      for (const auto& [move, share] : blend) residual += share * move->cost.at(state);
      if (rise <= noise) shortfall = std::max(shortfall, solution.gains[rim] - residual);
    }
    if (!is_reached[rim] || classes.of[rim] == Classes::transient) continue;
    for (const FarStates::Blend& blend : far.blends(state, {family.policy().acting.get()})) {
      if (!(clipped_drift(space, solution.gains, state, blend) <= noise)) return std::nullopt;
    }
  }

  Vector early_exits(space.size());
  open.stencil().for_each_exit(solution.weights, [&](StateIndex state, StateIndex, double rate) {
    if (classes.of[state] == Classes::transient) early_exits[state] += rate;
  });
  multichain_poisson(chain, classes, early_exits, clipped.plan, question.budget());
  const double of_early_exits = std::abs(early_exits[clipped.stencil.start()]) * (most - least);
  const double of_exits = open.price_exits(*g, 4 * largest_size(solution.h));
  return Interval(solution.gain - shortfall, solution.gain + solution.error + of_early_exits + of_exits);
}

}  // namespace foster
