#include "solvers/linear/elimination.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <numeric>
#include <queue>

namespace foster {
namespace {

/// Keeps a state that reaches the root only with a probability that underflows from dividing by zero.
constexpr double least_pivot = 1e-280;
/// For so few, finding a good order takes longer than a poor one loses.
constexpr StateIndex few_states = 128;

std::vector<StateIndex> least_degree_order(const Chain& chain) {
  std::vector<Eigen::Triplet<float>> entries;
  entries.reserve(chain.target.size() + chain.size());
  for (StateIndex from = 0; from < chain.size(); ++from) {
    entries.emplace_back(from, from, 1.0F);
    chain.for_each_jump(from, [&](StateIndex to, double) { entries.emplace_back(from, to, 1.0F); });
  }
  Eigen::SparseMatrix<float> pattern(chain.size(), chain.size());
  pattern.setFromTriplets(entries.begin(), entries.end());
  Eigen::AMDOrdering<StateIndex>::PermutationType permutation;
  Eigen::AMDOrdering<StateIndex>()(pattern, permutation);
  return {permutation.indices().begin(), permutation.indices().end()};
}

std::vector<StateIndex> elimination_order(const Chain& chain, StateIndex root) {
  std::vector<StateIndex> order(chain.size());
  std::iota(order.begin(), order.end(), 0);
  if (chain.size() > few_states) order = least_degree_order(chain);
  std::erase(order, root);
  order.push_back(root);
  return order;
}

}  // namespace

Elimination::Elimination(const Chain& chain, const Options& options, const Budget& budget)
    : order_(elimination_order(chain, options.root)) {
  const StateIndex size = chain.size();
  std::vector<StateIndex> position(size);
  for (StateIndex k = 0; k < size; ++k) position[order_[k]] = k;

  Vector row(size);
  std::vector<StateIndex> last_row_with(size, no_state);
  std::priority_queue<StateIndex, std::vector<StateIndex>, std::greater<>> earlier;
  std::vector<StateIndex> later;
  double work = 0;
  for (StateIndex k = 0; k < size; ++k) {
    last_row_with[k] = k;  // a jump back to k itself is dropped
    const auto add = [&](StateIndex column, double weight) {
      if (last_row_with[column] != k) [[unlikely]] {
        last_row_with[column] = k;
        row[column] = 0;
        column < k ? earlier.push(column) : later.push_back(column);
      }
      row[column] += weight;
    };
    chain.for_each_jump(order_[k], [&](StateIndex to, double weight) { add(position[to], weight); });
    if (options.restart > 0) {
      const double out = chain.out_rate(order_[k]);
      add(size - 1, options.restart * (out > 0 ? out : 1));
    }
    while (!earlier.empty()) {
      const StateIndex j = earlier.top();
      earlier.pop();
      const double multiple = row[j] / pivot_[j];
      lower_.add(j, multiple);
      upper_.for_each_jump(j, [&](StateIndex column, double weight) { add(column, multiple * weight); });
      work += double(upper_.row_start[j + 1] - upper_.row_start[j]);
    }
    for (const StateIndex column : later) upper_.add(column, row[column]);
    later.clear();
    lower_.end_row();
    upper_.end_row();
    pivot_.push_back(std::max(upper_.out_rate(k), least_pivot));

    if (work > options.max_work) throw OutOfBudget("the chain is too large to solve directly");
    if (k % 256 == 255) {
      budget.check_time();
      budget.check_memory(36.0 * double(lower_.rate.size() + upper_.rate.size()));
    }
  }
  mass_ = forward<double>(Vector(size, 1));
}

Elimination Elimination::well_rooted(const Chain& chain, Options options, const Budget& budget) {
  Elimination first(chain, options, budget);
  const std::vector<long double> law = first.law();
  const auto most = std::ranges::max_element(law);
  if (law[options.root] >= 1e-4 * *most) return first;
  options.root = StateIndex(most - law.begin());
  return {chain, options, budget};
}

template <class Real>
std::vector<Real> Elimination::forward(std::span<const Real> b) const {
  std::vector<Real> y(order_.size());
  for (StateIndex k = 0; k < StateIndex(y.size()); ++k) {
    Real sum = b[order_[k]];
    lower_.for_each_jump(k, [&](StateIndex j, double multiple) { sum += multiple * y[j]; });
    y[k] = sum;
  }
  return y;
}

template <class Real>
Real Elimination::solve(std::span<Real> b) const {
  std::vector<Real> y = forward<Real>(b);
  const Real gain = y.back() / mass_.back();
  b[root()] = y.back() = 0;
  for (auto k = StateIndex(y.size()) - 2; k >= 0; --k) {
    Real sum = y[k] - gain * mass_[k];
    upper_.for_each_jump(k, [&](StateIndex j, double weight) { sum += weight * y[j]; });
    b[order_[k]] = y[k] = sum / pivot_[k];
  }
  return gain;
}
template double Elimination::solve(std::span<double>) const;
template long double Elimination::solve(std::span<long double>) const;

std::vector<long double> Elimination::law() const {
  std::vector<long double> y(order_.size());
  y.back() = 1;
  for (auto k = StateIndex(y.size()) - 1; k > 0; --k) {
    lower_.for_each_jump(k, [&](StateIndex j, double multiple) { y[j] += multiple * y[k]; });
  }
  const long double total = std::accumulate(y.begin(), y.end(), 0.0L);
  std::vector<long double> result(y.size());
  for (std::size_t k = 0; k < y.size(); ++k) result[order_[k]] = y[k] / total;
  return result;
}

}  // namespace foster
