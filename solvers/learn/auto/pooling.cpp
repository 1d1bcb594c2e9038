#include <algorithm>
#include <numeric>

#include "solvers/learn/auto/flows.hpp"
#include "solvers/learn/auto/step_laws.hpp"

namespace foster {
namespace {

using Law = StepLaws::Law;

/// Flows are pooled while their statistic is below this: 3.5 deviations.
constexpr double pooling_level = 12;
constexpr int fitting_rounds = 3;

std::vector<Flux> flows_of(const PointNumbers& moves, const Law& law) {
  std::vector<Flux> flows(2 * moves[0].size());
  for (const auto& [move, rate] : law.moves)
    for_each_flow(moves[move], rate * law.time, [&](int index, const Flux& flow) { flows[index] += flow; });
  return flows;
}

/// The pooled rate of one flow in each law. From the best known on, each law joins the nearest pool or starts one.
std::vector<double> pooled_rates(const std::vector<Law>& laws, const std::vector<std::vector<Flux>>& flows, int index) {
  struct Pool {
    Flux flow;
    double time = 0;
  };
  std::vector<int> order(laws.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int k) { return laws[k].time; });
  std::vector<Pool> pools;
  std::vector<std::ptrdiff_t> pool_of(laws.size(), -1);
  for (const int k : order) {
    if (flows[k][index].amount == 0) continue;
    const auto distance = [&](const Pool& pool) {
      return flow_difference(pool.flow, pool.time, flows[k][index], laws[k].time);
    };
    auto pool = std::ranges::min_element(pools, {}, distance);
    if (pool == pools.end() || distance(*pool) > pooling_level) pool = pools.insert(pools.end(), Pool());
    pool->flow += flows[k][index];
    pool->time += laws[k].time;
    pool_of[k] = pool - pools.begin();
  }
  std::vector<double> rates;
  for (const std::ptrdiff_t pool : pool_of) rates.push_back(pool < 0 ? 0 : pools[pool].flow.amount / pools[pool].time);
  return rates;
}

/// Scales the moves that make up one flow, so that it has this rate.
void fit_flow(const PointNumbers& moves, int index, double wanted, Law& law) {
  const auto length = [&](int move) { return double((index % 2 == 0 ? 1 : -1) * moves[move][index / 2]); };
  double present = 0;
  for (const auto& [move, rate] : law.moves) present += rate * std::max(0.0, length(move));
  for (auto& [move, rate] : law.moves) rate *= length(move) > 0 ? wanted / present : 1;
}

}  // namespace

void pool_flows(const PointNumbers& moves, std::vector<Law>& laws) {
  std::vector<std::vector<Flux>> flows;
  for (const Law& law : laws) flows.push_back(flows_of(moves, law));
  std::vector<std::vector<double>> rates;
  for (int index = 0; index < std::ssize(flows[0]); ++index) rates.push_back(pooled_rates(laws, flows, index));
  for (std::size_t k = 0; k < laws.size(); ++k) {
    for (int turn = 0; turn < fitting_rounds * std::ssize(rates); ++turn) {
      const int index = turn % int(rates.size());
      if (rates[index][k] > 0) fit_flow(moves, index, rates[index][k], laws[k]);
    }
  }
}

}  // namespace foster
