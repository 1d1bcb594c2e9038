// One Bellman sweep on one core: the stencil, beside the same operator stored as an Eigen sparse matrix.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <Eigen/SparseCore>
#include <cmath>

#include "lib/base/random.hpp"
#include "lib/model/load.hpp"
#include "solvers/exact/bellman.hpp"
#include "solvers/exact/box.hpp"

namespace foster {
namespace {

struct Case {
  Case(const std::string& name, const std::vector<Int>& sides)
      : model(load_model(name)),
        patterns(model, {}),
        stencil(patterns, box_with_sides(model, sides)),
        h(stencil.size()),
        r(stencil.size()) {
    omp_set_num_threads(1);
    Random random(1);
    for (double& value : h) value = random.uniform();
  }

  Model model;
  Patterns patterns;
  Stencil stencil;
  Vector h, r;
};

/// The baseline at its best: one matrix row for each distinct move, however many actions and observations share it.
class StoredOperator {
 public:
  explicit StoredOperator(const Stencil& stencil) : stencil_(stencil) {
    std::vector<Eigen::Triplet<double>> entries;
    Vector costs;
    stencil.for_each_state([&](const Run& run, StateIndex k, const Point&) {
      for (const Pattern::Row& own : run.pattern->rows) {
        const auto row = StateIndex(costs.size());
        costs.push_back(0);
        for (const Pattern::Row* part : {&run.pattern->common, &own}) {
          costs.back() += stencil.value(run, part->cost, k);
          for (const Pattern::Term& term : part->terms) {
            const Link link = stencil.links(run)[term.jump];
            entries.emplace_back(row, stencil.target(link, k), stencil.value(run, term.weight, k));
            entries.emplace_back(row, run.first + k, -stencil.value(run, term.weight, k));
          }
        }
      }
    });
    costs_ = Eigen::Map<Eigen::VectorXd>(costs.data(), std::ssize(costs));
    matrix_.resize(costs_.size(), stencil.size());
    matrix_.setFromTriplets(entries.begin(), entries.end());
  }

  Bracket sweep(const Vector& h, Vector& r) {
    values_ = costs_;
    values_.noalias() += matrix_ * Eigen::Map<const Eigen::VectorXd>(h.data(), std::ssize(h));
    const double* values = values_.data();
    for (const Run& run : stencil_.runs()) {
      for (StateIndex k = 0; k < run.length; ++k, values += run.pattern->rows.size()) {
        double mean = 0;
        for (const Pattern::Group& group : run.pattern->groups) {
          double least = Bracket().lower;
          for (const int row : group.rows) least = std::min(least, values[row]);
          mean += group.probability * least;
        }
        r[run.first + k] = mean;
      }
    }
    const Eigen::Map<const Eigen::VectorXd> residual(r.data(), std::ssize(r));
    return {residual.minCoeff(), residual.maxCoeff()};
  }

 private:
  const Stencil& stencil_;
  Eigen::SparseMatrix<double, Eigen::RowMajor> matrix_;
  Eigen::VectorXd costs_, values_;
};

void sweep_stencil(benchmark::State& state, const std::string& name, const std::vector<Int>& sides) {
  Case test(name, sides);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(bellman_residual(test.stencil, Control::optimal(), test.h, test.r));
}

void sweep_stored_matrix(benchmark::State& state, const std::string& name, const std::vector<Int>& sides) {
  Case test(name, sides);
  StoredOperator stored(test.stencil);
  while (state.KeepRunning()) benchmark::DoNotOptimize(stored.sweep(test.h, test.r));

  Vector expected;
  bellman_residual(test.stencil, Control::optimal(), test.h, expected);
  if (!std::ranges::equal(test.r, expected, [](double a, double b) { return std::abs(a - b) <= 1e-9; })) {
    throw std::logic_error("the stored matrix and the stencil disagree");
  }
}

BENCHMARK_CAPTURE(sweep_stencil, criss_cross_finite, "criss-cross-finite", {60});
BENCHMARK_CAPTURE(sweep_stored_matrix, criss_cross_finite, "criss-cross-finite", {60});
BENCHMARK_CAPTURE(sweep_stencil, two_queue, "two-queue", {450, 170});
BENCHMARK_CAPTURE(sweep_stored_matrix, two_queue, "two-queue", {450, 170});

}  // namespace
}  // namespace foster
