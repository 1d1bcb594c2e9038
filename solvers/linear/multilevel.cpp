#include "solvers/linear/multilevel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "solvers/linear/gcr.hpp"

namespace foster {
namespace {

constexpr double coarsest_restart = 1e-12;
/// A merged chain moves about twice as fast as the smooth part of the one it stands for, so its answer falls short.
constexpr double overcorrection = 1.5;

}  // namespace

void Multilevel::Level::add_row(StateIndex state, std::span<const StateIndex> targets, std::span<const double> rates) {
  for (const bool above : {false, true}) {
    for (std::size_t k = 0; k < targets.size(); ++k) {
      if ((targets[k] > state) != above) continue;
      target.push_back(targets[k]);
      rate.push_back(rates.empty() ? 0 : rates[k]);
    }
    start.push_back(std::uint32_t(target.size()));
  }
}

double Multilevel::Level::flow(std::size_t half_row, const Vector& values) const {
  double sum = 0;
  for (std::uint32_t k = start[half_row]; k < start[half_row + 1]; ++k) sum += rate[k] * values[target[k]];
  return sum;
}

void Multilevel::Level::sum_rates() {
  out.resize(size());
  inverse_out.resize(size());
  for (StateIndex i = 0; i < size(); ++i) {
    double sum = 0;
    for (std::uint32_t k = start[2 * i]; k < start[2 * i + 2]; ++k) sum += rate[k];
    out[i] = sum;
    inverse_out[i] = sum > 0 ? 1 / sum : 0;
  }
}

/// Symmetric Gauss-Seidel on the balance equations.
void Multilevel::Level::sweep_weights(double restart) {
  const auto push = [this](std::size_t half_row, double mass, Vector& inflow) {
    for (std::uint32_t k = start[half_row]; k < start[half_row + 1]; ++k) inflow[target[k]] += mass * rate[k];
  };
  const auto balance = [&](StateIndex i) {
    return weight[i] = (from_below[i] + from_above[i] + restart * source[i]) * (1 / (out[i] + restart));
  };
  from_above.assign(size(), 0);
  from_below.assign(size(), 0);
  for (StateIndex i = 0; i < size(); ++i) push(2 * i, weight[i], from_above);
  for (StateIndex i = 0; i < size(); ++i) push(2 * i + 1, balance(i), from_below);
  from_above.assign(size(), 0);
  double total = 0;
  for (StateIndex i = size() - 1; i >= 0; --i) {
    push(2 * i, balance(i), from_above);
    total += weight[i];
  }
  for (double& mass : weight) mass *= 1 / total;
}

Chain Multilevel::Level::chain() const {
  Chain result{.target = target, .rate = {rate.begin(), rate.begin() + std::ssize(target)}};
  for (StateIndex i = 0; i < size(); ++i) result.row_start.push_back(start[2 * i + 2]);
  return result;
}

Multilevel::Multilevel(const Chain& chain, const std::vector<Aggregation>& hierarchy, Vector weights)
    : hierarchy_(hierarchy), levels_(hierarchy.size() + 1) {
  if (chain.target.size() >= std::numeric_limits<std::uint32_t>::max())
    throw OutOfBudget("the chain has too many jumps");
  Level& finest = levels_[0];
  finest.target.reserve(chain.target.size());
  finest.rate.reserve(chain.target.size());
  for (StateIndex i = 0; i < chain.size(); ++i) {
    const std::size_t count = chain.row_start[i + 1] - chain.row_start[i];
    finest.add_row(i, {chain.target.data() + chain.row_start[i], count},
                   {chain.rate.data() + chain.row_start[i], count});
  }
  finest.sum_rates();
  finest.source.assign(chain.size(), 1.0 / chain.size());
  finest.weight = weights.empty() ? finest.source : std::move(weights);
  for (std::size_t depth = 0; depth < hierarchy.size(); ++depth) link_levels(depth);
}

/// Finds the jumps of the next level, and which of them each jump of this one adds to.
void Multilevel::link_levels(std::size_t depth) {
  Level& fine = levels_[depth];
  Level& coarse = levels_[depth + 1];
  const auto& [parent, coarse_size] = hierarchy_[depth];
  std::vector<StateIndex> first_member(coarse_size, no_state);
  std::vector<StateIndex> next_member(fine.size());
  coarse.source.resize(coarse_size);
  for (StateIndex i = fine.size() - 1; i >= 0; --i) {
    next_member[i] = std::exchange(first_member[parent[i]], i);
    coarse.source[parent[i]] += fine.source[i];
  }
  constexpr std::uint32_t inside = std::numeric_limits<std::uint32_t>::max();
  std::vector<StateIndex> last_row_with(coarse_size, no_state);
  std::vector<std::uint32_t> entry_of(coarse_size);
  std::vector<StateIndex> targets;
  fine.coarse_entry.resize(fine.target.size());
  for (StateIndex group = 0; group < coarse_size; ++group) {
    const auto for_each_entry = [&](auto visit) {
      for (StateIndex i = first_member[group]; i != no_state; i = next_member[i]) {
        for (std::uint32_t k = fine.start[2 * i]; k < fine.start[2 * i + 2]; ++k) visit(k, parent[fine.target[k]]);
      }
    };
    targets.clear();
    last_row_with[group] = group;
    for_each_entry([&](std::uint32_t, StateIndex to) {
      if (std::exchange(last_row_with[to], group) != group) targets.push_back(to);
    });
    coarse.add_row(group, targets, {});
    for (std::uint32_t k = coarse.start[2 * group]; k < coarse.start.back(); ++k) entry_of[coarse.target[k]] = k;
    entry_of[group] = inside;
    for_each_entry([&](std::uint32_t k, StateIndex to) { fine.coarse_entry[k] = entry_of[to]; });
  }
  // Jumps within a merged state go to one spare entry.
  for (std::uint32_t& entry : fine.coarse_entry) entry = std::min(entry, coarse.start.back());
  coarse.b.resize(coarse_size);
  coarse.e.resize(coarse_size + 1);
  coarse.second_e.resize(coarse_size + 1);
  coarse.image.resize(coarse_size);
}

void Multilevel::merge_rates(std::size_t depth) {
  Level& fine = levels_[depth];
  Level& coarse = levels_[depth + 1];
  const std::vector<StateIndex>& parent = hierarchy_[depth].parent;
  coarse.weight.assign(coarse.size(), 0);
  coarse.rate.assign(coarse.target.size() + 1, 0);
  fine.share.resize(fine.size());
  for (StateIndex i = 0; i < fine.size(); ++i) coarse.weight[parent[i]] += fine.weight[i];
  for (StateIndex i = 0; i < fine.size(); ++i) {
    const double share = fine.share[i] = fine.weight[i] / coarse.weight[parent[i]];
    for (std::uint32_t k = fine.start[2 * i]; k < fine.start[2 * i + 2]; ++k)
      coarse.rate[fine.coarse_entry[k]] += share * fine.rate[k];
  }
  coarse.sum_rates();
}

/// Two visits to each level would cost more than the finest unless levels shrink well.
bool Multilevel::is_visited_twice(std::size_t depth) const {
  return depth < hierarchy_.size() &&
         (levels_[depth - 1].size() > 3 * std::int64_t(levels_[depth].size()) || depth % 2 == 0);
}

void Multilevel::improve_weights(double restart) {
  improve_weights(0, restart);
  coarsest_.reset();
}

void Multilevel::improve_weights(std::size_t depth, double restart) {
  Level& level = levels_[depth];
  if (depth == hierarchy_.size()) {
    // Restarts pass through one extra state.
    const Chain plain = level.chain();
    Chain chain;
    for (StateIndex i = 0; i < level.size(); ++i) {
      plain.for_each_jump(i, [&](StateIndex to, double rate) { chain.add(to, rate); });
      chain.add(level.size(), restart);
      chain.end_row();
    }
    for (StateIndex i = 0; i < level.size(); ++i) chain.add(i, level.source[i]);
    chain.end_row();
    const std::vector<long double> law = Elimination(chain, {.root = level.size()}, {}).law();
    for (StateIndex i = 0; i < level.size(); ++i) level.weight[i] = double(law[i] / (1 - law.back()));
    return;
  }
  level.sweep_weights(restart);
  merge_rates(depth);
  Level& coarse = levels_[depth + 1];
  const Vector before = coarse.weight;
  for (int visit = is_visited_twice(depth + 1) ? 2 : 1; visit > 0; --visit) improve_weights(depth + 1, restart);
  // The same overcorrection, of the logarithm.
  for (StateIndex i = 0; i < coarse.size(); ++i)
    coarse.weight[i] *= std::sqrt(std::clamp(coarse.weight[i] / before[i], 0.25, 4.0));
  for (StateIndex i = 0; i < level.size(); ++i)
    level.weight[i] = level.share[i] * coarse.weight[hierarchy_[depth].parent[i]];
  level.sweep_weights(restart);
}

void Multilevel::propose(const Vector& b, Vector& e, Vector& image) {
  if (!coarsest_) {
    for (std::size_t depth = 0; depth < hierarchy_.size(); ++depth) merge_rates(depth);
    const Level& last = levels_.back();
    const auto root = StateIndex(std::ranges::max_element(last.weight) - last.weight.begin());
    coarsest_.emplace(last.chain(), Elimination::Options{root, coarsest_restart}, Budget());
  }
  propose(0, b, e, image);
}

void Multilevel::propose(std::size_t depth, const Vector& b, Vector& e, Vector& image) {
  const Level& level = levels_[depth];
  Level& next = levels_[depth + 1];
  const std::vector<StateIndex>& parent = hierarchy_[depth].parent;
  const StateIndex size = level.size();

  for (StateIndex i = 0; i < size; ++i) e[i] = (b[i] + level.flow(2 * i, e)) * level.inverse_out[i];
  std::ranges::fill(next.b, 0);
  for (StateIndex i = 0; i < size; ++i) {
    next.b[parent[i]] += level.share[i] * (level.out[i] > 0 ? level.flow(2 * i + 1, e) : b[i]);
  }
  correct(depth + 1);
  for (StateIndex i = 0; i < size; ++i) e[i] += overcorrection * next.e[parent[i]];
  const double gain = e[size] = next.e.back();

  for (StateIndex i = size - 1; i >= 0; --i) {
    const double from_above = level.flow(2 * i + 1, e) - gain;
    if (level.out[i] > 0) e[i] = (b[i] + level.flow(2 * i, e) + from_above) * level.inverse_out[i];
    image[i] = level.out[i] * e[i] - from_above;
  }
  for (StateIndex i = 0; i < size; ++i) image[i] -= level.flow(2 * i, e);
}

void Multilevel::correct(std::size_t depth) {
  Level& level = levels_[depth];
  if (depth == hierarchy_.size()) {
    std::ranges::copy(level.b, level.e.begin());
    level.e.back() = coarsest_->solve<double>({level.e.data(), level.b.size()});
    return;
  }
  propose(depth, level.b, level.e, level.image);
  if (!is_visited_twice(depth)) return;
  add_multiple(level.b, -1, level.image);
  propose(depth, level.b, level.second_e, level.image);
  add_multiple(level.e, 1, level.second_e);
}

}  // namespace foster
