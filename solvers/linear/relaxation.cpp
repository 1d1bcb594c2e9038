#include "solvers/linear/relaxation.hpp"

// g++ 12 sees a use after free in Eigen's resize, where there is none.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuse-after-free"
#endif
#include <Spectra/GenEigsSolver.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include <Eigen/SparseLU>
#include "solvers/linear/elimination.hpp"

namespace foster {
namespace {

constexpr Eigen::Index dense_size = 40;
constexpr Eigen::Index wanted_eigenvalues = 4;
constexpr Eigen::Index basis_size = 30;

/// The chain on the closed class that `start` reaches, if there is just one.
std::optional<Chain> recurrent_part(const Chain& chain, StateIndex start) {
  const Classes classes = closed_classes(chain);
  std::int32_t reached = Classes::transient;
  const std::vector<bool> seen = reached_from(chain, start);
  for (int number = 0; number < classes.count(); ++number) {
    if (seen[classes.members[number]] && std::exchange(reached, number) != Classes::transient) return std::nullopt;
  }
  std::vector<StateIndex> renumbered(chain.size());
  for (StateIndex state = 0, count = 0; state < chain.size(); ++state) {
    if (classes.of[state] == reached) renumbered[state] = count++;
  }
  Chain part;
  for (StateIndex state = 0; state < chain.size(); ++state) {
    if (classes.of[state] != reached) continue;
    chain.for_each_jump(state, [&](StateIndex to, double rate) { part.add(renumbered[to], rate); });
    part.end_row();
  }
  return part;
}

/// v -> D Z D^-1 v, where D is the root of the stationary law and Z inverts -Q on functions of mean zero.
class ScaledInverse {
 public:
  using Scalar = double;

  ScaledInverse(const Chain& chain, double max_work, const Budget& budget)
      : elimination_(Elimination::well_rooted(chain, {.max_work = max_work}, budget)),
        roots_(elimination_.law()),
        budget_(budget) {
    for (long double& root : roots_) root = std::sqrt(root);
  }

  bool underflows() const {
    return !std::ranges::all_of(roots_, [](long double root) { return root > 1e-2400L; });
  }
  const std::vector<long double>& roots() const { return roots_; }
  Eigen::Index rows() const { return Eigen::Index(roots_.size()); }
  Eigen::Index cols() const { return rows(); }

  void perform_op(const double* in, double* out) const {
    budget_.check_time();
    std::vector<long double> f(roots_.size());
    for (std::size_t i = 0; i < f.size(); ++i) f[i] = in[i] / roots_[i];
    elimination_.solve<long double>(f);
    long double mean = 0;
    for (std::size_t i = 0; i < f.size(); ++i) mean += roots_[i] * roots_[i] * f[i];
    for (std::size_t i = 0; i < f.size(); ++i) out[i] = double((f[i] - mean) * roots_[i]);
  }

 private:
  Elimination elimination_;
  std::vector<long double> roots_;
  const Budget& budget_;
};

/// (shift - A) / (shift + A) on the functions of mean zero, for A = -D Q D^-1. Its largest eigenvalues are those of
/// least real part, among those much smaller than the shift.
class CayleyTransform {
 public:
  using Scalar = double;

  CayleyTransform(Eigen::SparseMatrix<double> scaled, const std::vector<long double>& roots, double shift,
                  const Budget& budget)
      : roots_(Eigen::Map<const Eigen::VectorX<long double>>(roots.data(), scaled.rows()).cast<double>()),
        shift_(shift),
        budget_(budget) {
    scaled.diagonal().array() += shift;
    factors_.compute(scaled);
  }

  Eigen::Index rows() const { return roots_.size(); }
  Eigen::Index cols() const { return rows(); }

  void perform_op(const double* in, double* out) const {
    budget_.check_time();
    const Eigen::Map<const Eigen::VectorXd> from(in, rows());
    Eigen::Map<Eigen::VectorXd> to(out, rows());
    to = 2 * shift_ * factors_.solve(from) - from;
    to -= roots_.dot(to) * roots_;
  }

 private:
  Eigen::VectorXd roots_;
  double shift_;
  const Budget& budget_;
  Eigen::SparseLU<Eigen::SparseMatrix<double>> factors_;
};

Eigen::SparseMatrix<double> scaled_generator(const Chain& chain, const std::vector<long double>& roots) {
  std::vector<Eigen::Triplet<double>> entries;
  for (StateIndex state = 0; state < chain.size(); ++state) {
    entries.emplace_back(state, state, chain.out_rate(state));
    chain.for_each_jump(state, [&](StateIndex to, double rate) {
      entries.emplace_back(state, to, double(-rate * roots[state] / roots[to]));
    });
  }
  Eigen::SparseMatrix<double> matrix(chain.size(), chain.size());
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

/// The least real part, given that of the eigenvalues nearest 0. A mode that turns fast may decay more slowly than
/// those. By Gershgorin's theorem it has |lambda|^2 <= 2 q Re(lambda), where q is the fastest rate.
std::optional<double> least_real_part(const Chain& chain, const ScaledInverse& inverse, const Eigen::VectorXcd& nearest,
                                      const Budget& budget) {
  const double gap = nearest.real().minCoeff();
  if (inverse.rows() <= dense_size) return gap;
  const Eigen::SparseMatrix<double> scaled = scaled_generator(chain, inverse.roots());
  const double turning = (scaled - Eigen::SparseMatrix<double>(scaled.transpose())).norm();
  const double radius = std::sqrt(2 * scaled.diagonal().maxCoeff() * gap);
  if (turning <= 1e-9 * scaled.norm() || radius <= nearest.cwiseAbs().maxCoeff()) return gap;

  const double shift = 2 * radius;
  CayleyTransform transform(scaled, inverse.roots(), shift, budget);
  // A rough search shows whether there is such a mode, and only then are its digits wanted.
  double least = gap;
  for (const double precision : {0.03, 1e-6}) {
    Spectra::GenEigsSolver<CayleyTransform> solver(transform, 2, basis_size);
    solver.init();
    solver.compute(Spectra::SortRule::LargestMagn, 200, precision * gap / shift);
    if (solver.eigenvalues().size() == 0) return std::nullopt;
    const Eigen::ArrayXcd values = solver.eigenvalues();
    least = (shift * (1 - values) / (1 + values)).real().minCoeff();
    if (least > 0.995 * gap) return gap;
  }
  return least;
}

std::optional<Eigen::VectorXcd> largest_eigenvalues(ScaledInverse& inverse) {
  const Eigen::Index size = inverse.rows();
  if (size <= dense_size) {
    const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(size, size);
    Eigen::MatrixXd matrix(size, size);
    for (Eigen::Index k = 0; k < size; ++k) inverse.perform_op(identity.col(k).data(), matrix.col(k).data());
    Eigen::VectorXcd values = Eigen::EigenSolver<Eigen::MatrixXd>(matrix, false).eigenvalues();
    std::ranges::sort(values, std::greater(), [](std::complex<double> value) { return std::abs(value); });
    return values.head(size - 1);
  }
  Spectra::GenEigsSolver<ScaledInverse> solver(inverse, wanted_eigenvalues, basis_size);
  solver.init();
  solver.compute(Spectra::SortRule::LargestMagn, 200, 1e-8);
  if (solver.info() != Spectra::CompInfo::Successful) return std::nullopt;
  return solver.eigenvalues();
}

}  // namespace

std::optional<double> relaxation_time(const Chain& chain, StateIndex start, double max_work, const Budget& budget) {
  const std::optional<Chain> part = recurrent_part(chain, start);
  if (!part) return std::nullopt;
  if (part->size() == 1) return 0;
  ScaledInverse inverse(*part, max_work, budget);
  const std::optional<Eigen::VectorXcd> values = inverse.underflows() ? std::nullopt : largest_eigenvalues(inverse);
  if (!values) return std::nullopt;
  const std::optional<double> gap = least_real_part(*part, inverse, values->cwiseInverse(), budget);
  return gap ? std::optional(1 / *gap) : std::nullopt;
}

}  // namespace foster
