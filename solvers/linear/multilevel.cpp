#include "solvers/linear/multilevel.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace foster {
namespace {

constexpr double coarsest_restart = 1e-12;

/// The chain of merged states, whose rates are the sums of their members' rates.
Chain merged(const Chain& fine, const Aggregation& aggregation) {
  std::vector<StateIndex> first_member(aggregation.coarse_size, no_state);
  std::vector<StateIndex> next_member(fine.size());
  for (StateIndex state = fine.size() - 1; state >= 0; --state) {
    next_member[state] = std::exchange(first_member[aggregation.parent[state]], state);
  }
  Chain coarse;
  std::vector<std::int64_t> entry_of(aggregation.coarse_size, -1);
  for (StateIndex group = 0; group < aggregation.coarse_size; ++group) {
    for (StateIndex state = first_member[group]; state != no_state; state = next_member[state]) {
      fine.for_each_jump(state, [&](StateIndex to, double rate) {
        const StateIndex target = aggregation.parent[to];
        if (target == group) return;
        if (entry_of[target] < coarse.row_start.back()) {
          entry_of[target] = std::int64_t(coarse.target.size());
          coarse.add(target, 0);
        }
        coarse.rate[entry_of[target]] += rate;
      });
    }
    coarse.end_row();
  }
  return coarse;
}

void split(const Chain& chain, Chain& before, Chain& after) {
  for (StateIndex from = 0; from < chain.size(); ++from) {
    chain.for_each_jump(from, [&](StateIndex to, double rate) { (to < from ? before : after).add(to, rate); });
    before.end_row();
    after.end_row();
  }
}

double flow(const Chain& part, StateIndex state, const Vector& e) {
  double sum = 0;
  part.for_each_jump(state, [&](StateIndex to, double rate) { sum += rate * e[to]; });
  return sum;
}

}  // namespace

Multilevel::Multilevel(const Chain& chain, const std::vector<Aggregation>& hierarchy, bool transposed,
                       const Budget& budget)
    : hierarchy_(hierarchy), transposed_(transposed), levels_(hierarchy.size() + 1) {
  Chain coarse;
  const Chain* current = &chain;
  levels_[0].mass.assign(chain.size(), 1);
  for (std::size_t depth = 0; depth < hierarchy.size(); ++depth) {
    Level& level = levels_[depth];
    transposed ? split(current->transposed(), level.before, level.after) : split(*current, level.before, level.after);
    Level& next = levels_[depth + 1];
    next.mass.resize(hierarchy[depth].coarse_size);
    next.b.resize(next.mass.size());
    next.e.resize(next.mass.size() + 1);
    next.image.resize(next.mass.size());
    for (StateIndex state = 0; state < current->size(); ++state) {
      level.out.push_back(current->out_rate(state));
      level.inverse_out.push_back(level.out.back() > 0 ? 1 / level.out.back() : 0);
      next.mass[hierarchy[depth].parent[state]] += level.mass[state];
    }
    coarse = merged(*current, hierarchy[depth]);
    current = &coarse;
  }
  coarsest_ = Elimination::well_rooted(*current, {.restart = coarsest_restart}, budget);
  coarsest_->set_mass(levels_.back().mass);
}

void Multilevel::propose(std::size_t depth, const Vector& b, Vector& e, Vector& image) {
  const Level& level = levels_[depth];
  Level& next = levels_[depth + 1];
  const std::vector<StateIndex>& parent = hierarchy_[depth].parent;
  const auto size = StateIndex(b.size());

  for (StateIndex i = 0; i < size; ++i) e[i] = (b[i] + flow(level.before, i, e)) * level.inverse_out[i];
  std::ranges::fill(next.b, 0);
  for (StateIndex i = 0; i < size; ++i) {
    next.b[parent[i]] +=
        level.out[i] > 0 ? flow(level.after, i, e) : b[i] + flow(level.before, i, e) + flow(level.after, i, e);
  }
  correct(depth + 1);
  for (StateIndex i = 0; i < size; ++i) e[i] += next.e[parent[i]];
  const double gain = e[size] = next.e.back();

  for (StateIndex i = size - 1; i >= 0; --i) {
    const double from_after = flow(level.after, i, e) - gain * level.mass[i];
    if (level.out[i] > 0) e[i] = (b[i] + flow(level.before, i, e) + from_after) * level.inverse_out[i];
    image[i] = level.out[i] * e[i] - from_after;
  }
  for (StateIndex i = 0; i < size; ++i) image[i] -= flow(level.before, i, e);
}

void Multilevel::correct(std::size_t depth) {
  Level& level = levels_[depth];
  if (depth == hierarchy_.size()) {
    std::ranges::copy(level.b, level.e.begin());
    const std::span<double> values(level.e.data(), level.b.size());
    if (transposed_) coarsest_->solve_transposed(values);
    level.e.back() = transposed_ ? 0 : coarsest_->solve(values);
    return;
  }
  // Two visits to each level would cost more than the finest unless levels shrink well.
  const bool shrinks_well = hierarchy_[depth - 1].parent.size() > 3 * level.b.size();
  if (!shrinks_well && depth % 2 == 1) return propose(depth, level.b, level.e, level.image);
  std::ranges::fill(level.e, 0);
  const auto cycle = [&](const Vector& residual, Vector& z, Vector& w) { propose(depth, residual, z, w); };
  level.gcr.run(cycle, level.e, level.b, 0, 2);
}

}  // namespace foster
