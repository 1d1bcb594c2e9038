#include "solvers/linear/long_digits.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

namespace foster {
namespace {

constexpr int most_policies = 500;

/// V = (cost + sum of rate * V(to)) / (leak + sum of rates).
struct Equation {
  mpf_class cost, leak;
  std::map<int, mpf_class> rates;
  std::set<int> readers;

  std::size_t fill() const { return rates.size() * readers.size(); }
};

void add_rate(std::vector<Equation>& equations, int from, int to, const mpf_class& rate) {
  if (from == to) return;
  const auto [entry, added] = equations[from].rates.try_emplace(to, rate);
  if (added) equations[to].readers.insert(from);
  if (!added) entry->second += rate;
}

std::vector<mpf_class> evaluate_choices(const EndingProblem& problem, double max_work, const Budget& budget) {
  const int size = int(problem.nodes.size());
  std::vector<Equation> equations(size, {problem.number(), problem.number()});
  for (int node = 0; node < size; ++node) {
    for (const EndingProblem::Menu& menu : problem.nodes[node]) {
      const EndingProblem::Row& row = menu.rows[menu.chosen];
      equations[node].cost += row.cost;
      equations[node].leak += row.leak;
      for (const auto& [to, rate] : row.jumps) add_rate(equations, node, to, rate);
    }
  }

  // The node that adds the fewest entries goes next.
  using Entry = std::pair<std::size_t, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  for (int node = 0; node < size; ++node) open.emplace(equations[node].fill(), node);
  std::vector<int> order;
  mpf_class product = problem.number();
  for (double work = 0; !open.empty();) {
    const auto [fill, node] = open.top();
    open.pop();
    Equation& own = equations[node];
    if (own.fill() > fill) {
      open.emplace(own.fill(), node);
      continue;
    }
    budget.check_time();
    work += double(own.fill());
    if (work > max_work) throw OutOfBudget("the chain is too large to solve in many digits");
    order.push_back(node);
    mpf_class total = own.leak;
    for (const auto& [to, rate] : own.rates) total += rate;
    own.cost /= total;
    own.leak /= total;
    for (auto& [to, rate] : own.rates) {
      rate /= total;
      equations[to].readers.erase(node);
    }
    for (const int reader : own.readers) {
      const mpf_class weight = std::move(equations[reader].rates.extract(node).mapped());
      equations[reader].cost += weight * own.cost;
      equations[reader].leak += weight * own.leak;
      for (const auto& [to, share] : own.rates) add_rate(equations, reader, to, product = weight * share);
    }
  }

  std::vector<mpf_class> values(size, problem.number());
  std::ranges::reverse(order);
  for (const int node : order) {
    values[node] = equations[node].cost;
    for (const auto& [to, share] : equations[node].rates) values[node] += share * values[to];
  }
  return values;
}

}  // namespace

std::vector<mpf_class> EndingProblem::solve(double max_work, const Budget& budget) {
  for (int policies = 1;; ++policies) {
    std::vector<mpf_class> values = evaluate_choices(*this, max_work, budget);
    bool changed = false;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      mpf_class size = number();  // of the terms, to which rounding is in proportion
      const auto value = [&](const Row& row) {
        mpf_class sum = row.cost - row.leak * values[node];
        size += abs(row.cost);
        for (const auto& [to, rate] : row.jumps) {
          sum += rate * (values[to] - values[node]);
          size += rate * (abs(values[to]) + abs(values[node]));
        }
        return sum;
      };
      for (Menu& menu : nodes[node]) {
        if (menu.rows.size() == 1) continue;
        mpf_class least = value(menu.rows[menu.chosen]);
        for (std::size_t k = 0; k < menu.rows.size(); ++k) {
          const mpf_class other = value(menu.rows[k]);
          if (least - other <= size >> (bits - 32)) continue;
          least = other;
          menu.chosen = k;
          changed = true;
        }
      }
    }
    if (!changed || policies == most_policies) return values;
  }
}

}  // namespace foster
