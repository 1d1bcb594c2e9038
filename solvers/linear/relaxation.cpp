#include "solvers/linear/relaxation.hpp"

// g++ 12 sees a use after free in Eigen's resize, where there is none.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuse-after-free"
#endif
#include <Spectra/GenEigsSolver.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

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
  return 1 / values->cwiseInverse().real().minCoeff();
}

}  // namespace foster
