#include "bench/baselines/stencil_methods.hpp"

#include <Eigen/SparseLU>

#include "solvers/exact/truncation.hpp"

namespace foster::bench {
namespace {

bool is_narrow(const Bracket& bracket, double tolerance) {
  return bracket.width() <= tolerance * std::max(1.0, std::abs(bracket.lower));
}

}  // namespace

std::optional<double> by_plain_sweeps(const Stencil& stencil, double tolerance, const Budget& budget) {
  Vector h(stencil.size());
  Vector residual;
  while (!budget.expired()) {
    const Bracket bracket = bellman_residual(stencil, Control::optimal(), h, residual);
    if (is_narrow(bracket, tolerance)) return bracket.lower;
    add_multiple(h, 0.99 / stencil.fastest_rate(), residual);
  }
  return std::nullopt;
}

Vector poisson_by_lu(const Stencil& stencil, const RowTable& policy, const Vector& b) {
  const StateIndex size = stencil.size();
  const StateIndex start = stencil.start();
  const Chain chain = stencil.chain(policy);
  // The gain takes the place of e(start), which is 0.
  std::vector<Eigen::Triplet<double>> entries;
  for (StateIndex from = 0; from < size; ++from) {
    entries.emplace_back(from, start, 1);
    if (from != start) entries.emplace_back(from, from, chain.out_rate(from));
    chain.for_each_jump(from, [&](StateIndex to, double rate) {
      if (to != start) entries.emplace_back(from, to, -rate);
    });
  }
  Eigen::SparseMatrix<double> matrix(size, size);
  matrix.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SparseLU<Eigen::SparseMatrix<double>> factors(matrix);
  if (factors.info() != Eigen::Success) return {};
  Vector e(size);
  Eigen::Map<Eigen::VectorXd>(e.data(), size) = factors.solve(Eigen::Map<const Eigen::VectorXd>(b.data(), size));
  e[start] = 0;
  return e;
}

std::optional<double> by_sparse_lu(const Stencil& stencil, double tolerance, const Budget& budget) {
  Vector h(stencil.size());
  Vector residual;
  RowTable policy = homeward_policy(stencil, Control::optimal(), h, nullptr);
  bellman_residual(stencil, {policy}, h, residual);
  while (!budget.expired()) {
    const Vector correction = poisson_by_lu(stencil, policy, residual);
    if (correction.empty()) break;
    add_multiple(h, 1, correction);
    const Bracket bracket = improve_policy(stencil, Control::optimal(), h, residual, policy).bracket;
    if (is_narrow(bracket, tolerance)) return bracket.lower;
  }
  return std::nullopt;
}

}  // namespace foster::bench
