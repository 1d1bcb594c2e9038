// A trajectory of two-queue under MaxWeight: the simulator, beside a loop written for that model alone.
#include "lib/sim/simulate.hpp"

#include <benchmark/benchmark.h>

#include <cmath>
#include <stdexcept>

#include "lib/base/random.hpp"
#include "lib/model/load.hpp"
#include "lib/policy/rule.hpp"

namespace foster {
namespace {

constexpr std::int64_t steps = 4'000'000;
constexpr double known_cost = 21.7303927;

template <class Run>
void measure(benchmark::State& state, Run mean_cost) {
  while (state.KeepRunning()) {
    // The mean of a run this long has a standard deviation of about 1.
    if (!(std::abs(mean_cost() - known_cost) <= 4)) throw std::logic_error("the run is far from the known cost");
  }
  state.SetItemsProcessed(state.iterations() * steps);
}

void simulate_model_file(benchmark::State& state) {
  const Model model = load_model("two-queue");
  Rule maxweight(model, "maxweight");
  measure(state, [&] { return simulate(model, maxweight, {steps}).cost.value.value_or(0); });
}

void simulate_hand_written(benchmark::State& state) {
  measure(state, [] {
    Random random(1);
    const auto chance = [&](double probability) { return Int(random.uniform() < probability); };
    Int first = 0;
    Int second = 0;
    Int total = 0;
    for (std::int64_t step = 0; step < steps; ++step) {
      total += first + second;
      const Int first_weight = 3 * first * chance(0.7);
      const Int second_weight = 8 * second * chance(0.5);
      if (second_weight > first_weight) {
        second -= chance(0.8);
      } else if (first_weight > 0) {
        first -= chance(0.3);
      }
      first += chance(0.2);
      second += chance(0.1);
    }
    return double(total) / steps;
  });
}

BENCHMARK(simulate_model_file)->Unit(benchmark::kMillisecond);
BENCHMARK(simulate_hand_written)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace foster
