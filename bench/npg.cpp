// An iteration of natural policy gradient with the exact critic, beside one fresh sparse LU solve on the same box.
#include "solvers/learn/npg.hpp"

#include <benchmark/benchmark.h>
#include <omp.h>

#include "bench/baselines/stencil_methods.hpp"
#include "lib/model/load.hpp"
#include "solvers/exact/box.hpp"

namespace foster {
namespace {

constexpr int iterations = 400;
constexpr double threshold = 0.1;

void npg_iteration(benchmark::State& state, const std::string& name, const std::vector<Int>& sides) {
  omp_set_num_threads(1);
  const Model model = load_model(name);
  while (state.KeepRunning()) {
    const NpgResult result =
        learn_npg(model, {.iterations = iterations, .initial = {"uniform", threshold}, .box = sides});
    state.SetIterationTime(result.critic_seconds / iterations);
  }
}

void npg_fresh_lu(benchmark::State& state, const std::string& name, const std::vector<Int>& sides) {
  const Model model = load_model(name);
  Patterns patterns(model, {});
  const Stencil stencil(patterns, box_with_sides(model, sides));
  const Control control = choose_problem(model, {"uniform", threshold}).control(stencil);
  Vector cost;
  bellman_residual(stencil, control, Vector(stencil.size()), cost);
  while (state.KeepRunning()) benchmark::DoNotOptimize(bench::poisson_by_lu(stencil, control.fixed, cost));
}

BENCHMARK_CAPTURE(npg_iteration, two_queue, "two-queue", {300, 90})->UseManualTime()->Iterations(1);
BENCHMARK_CAPTURE(npg_fresh_lu, two_queue, "two-queue", {300, 90});
BENCHMARK_CAPTURE(npg_iteration, small_two_queue, "two-queue", {70, 46})->UseManualTime()->Iterations(1);
BENCHMARK_CAPTURE(npg_fresh_lu, small_two_queue, "two-queue", {70, 46});
BENCHMARK_CAPTURE(npg_iteration, cloud_dag, "cloud-dag", {17})->UseManualTime()->Iterations(1);
BENCHMARK_CAPTURE(npg_fresh_lu, cloud_dag, "cloud-dag", {17});

}  // namespace
}  // namespace foster
