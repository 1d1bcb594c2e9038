// The multilevel solver, against closed forms and against elimination.
#include <omp.h>

#include "solvers/exact/box.hpp"
#include "solvers/exact/reach.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

/// Has batches along the lines, resets, modes, and lines that hold only some of their states.
const char* const awkward = R"toml(cost = "x + 2 * y + m"
  state = { x = { min = 0, max = 70 }, y = { min = 0, max = 50 }, m = { min = 0, max = 2 } }
  event = [{ when = "x + y < 66", rate = 0.2, do = "x += 3" }, { when = "x > 0", rate = "1 + m", do = "x -= 1" },
           { when = "y < 50 and x + y < 70", rate = 0.8, do = "y += 1" },
           { when = "y > 0 and x < 70", rate = 1, do = "y -= 1; x += m == 1" },
           { rate = 0.1, do = "m = mod(m + 1, 3)" }, { rate = 0.01, do = "x = floor(x / 2)" },
           { rate = 0.001, do = "y = 0" }])toml";

template <class Real>
class Levels : public testing::Test {
 protected:
  Model model = continuous(awkward);
  Patterns patterns{model, {}};
  Stencil stencil{patterns, all_values(model)};
  RowTable weights = RowTable(stencil.row_table_size(), 1);
  Chain chain = stencil.chain(weights);
  Elimination exact = Elimination::well_rooted(chain, {}, {});
  Budget budget;
  Hierarchy hierarchy{stencil.space(), stencil.pace()};
  Multilevel<Real> levels{hierarchy, budget};
};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Levels, Precisions);

TYPED_TEST(Levels, FindTheStationaryLawThatEliminationDoes) {
  this->levels.set_chain(this->stencil.rows(this->weights));
  for (int cycle = 0; cycle < 60; ++cycle) this->levels.improve_weights(1e-15);
  const Vector found = this->levels.weights();
  const std::vector<long double> law = this->exact.law();
  const double total = std::accumulate(found.begin(), found.end(), 0.0);
  for (std::size_t i = 0; i < law.size(); ++i) ASSERT_NEAR(found[i] / total, law[i], 1e-3 * law[i] + 1e-12) << i;
}

TYPED_TEST(Levels, SolvePoissonsEquationForAStoredChainToo) {
  this->levels.set_chain(ChainRows::of(this->chain));
  for (int cycle = 0; cycle < 4; ++cycle) this->levels.improve_weights(1e-5);
  Vector cost;
  bellman_residual(this->stencil, Control::optimal(), Vector(this->chain.size()), cost);
  Vector h(cost.size());
  double gain = 0;
  for (int pass = 0; pass < 8; ++pass) {
    Vector residual = cost;
    for (StateIndex i = 0; i < this->chain.size(); ++i) residual[i] += this->chain.drift(h, i);
    gain = this->levels.poisson(residual, 1e-3, true).value();
    add_multiple(h, 1, residual);
  }
  EXPECT_NEAR(gain, this->exact.template solve<double>(cost), 1e-8);
  for (std::size_t i = 0; i < h.size(); ++i) ASSERT_NEAR(h[i] - h[this->exact.root()], cost[i], 1e-5) << i;
}

/// Jackson's product form gives the cost. The states are enough for every thread to take a part.
TEST(Threads, GiveTheSameCostAtAnyCountAndTheSameBitsOnEachRun) {
  const Model model = continuous(R"toml(cost = "x[1] + x[2] + x[3]"
    state.x = { size = 3, min = 0 }
    event = [{ rate = 0.6, do = "x[1] += 1" }, { when = "x[3] > 0", rate = 1, do = "x[3] -= 1" },
             { for = "i in 1..2", when = "x[i] > 0", rate = 1, do = "x[i] -= 1; x[i + 1] += 1" }])toml");
  const auto patterns = std::make_shared<Patterns>(model, Budget());
  const auto values = [&](int threads) {
    omp_set_num_threads(threads);
    const Truncation truncation(patterns, {}, reachable_states(*patterns, box_with_sides(model, {50})), {1e-9},
                                nullptr);
    EXPECT_NEAR(truncation.solution.gain, 4.5, 1e-7) << threads;
    return truncation.solution.h;
  };
  const int usual = omp_get_max_threads();
  values(1);
  EXPECT_TRUE(values(3) == values(3));
  omp_set_num_threads(usual);
}

/// Too many states for the closed classes to be looked for before the levels stall.
TEST(PolicyIteration, NoticesSeveralClosedClassesInALargeChain) {
  const Model model = continuous(R"toml(cost = "x[1] + x[2] + 100 * m"
    state = { x = { size = 2, min = 0, max = 60 }, m = { min = 0, max = 2 } }
    event = [{ for = "i in 1..2", when = "x[i] < 60", rate = 0.5, do = "x[i] += 1" },
             { for = "i in 1..2", when = "x[i] > 0", rate = 1, do = "x[i] -= 1" },
             { when = "m == 0", rate = 3, do = "m = 1" }, { when = "m == 0", rate = 1, do = "m = 2" }])toml");
  const auto patterns = std::make_shared<Patterns>(model, Budget());
  const Truncation truncation(patterns, {}, reachable_states(*patterns, all_values(model)), {1e-9}, nullptr);
  EXPECT_NEAR(truncation.solution.gain, 2 + 125, 1e-6);
}

}  // namespace
}  // namespace foster
