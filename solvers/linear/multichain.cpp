#include "solvers/linear/multichain.hpp"

#include <algorithm>

#include "lib/base/random.hpp"

namespace foster {
namespace {

/// For each class, the state where a seeded walk spends most time. Hitting times of a rare state would be huge.
std::vector<StateIndex> frequent_states(const Chain& chain, const Classes& classes) {
  std::vector<std::int64_t> steps(classes.count());
  for (const std::int32_t member_of : classes.of) {
    if (member_of != Classes::transient) steps[member_of] += 20;
  }
  std::vector<StateIndex> anchors = classes.members;
  Vector time(chain.size());
  Random random(1);
  for (int k = 0; k < classes.count(); ++k) {
    StateIndex state = anchors[k];
    for (std::int64_t step = 0; step < steps[k] && chain.out_rate(state) > 0; ++step) {
      const double out = chain.out_rate(state);
      time[state] += 1 / out;
      if (time[state] > time[anchors[k]]) anchors[k] = state;
      const std::int64_t first = chain.row_start[state];
      state = chain.target[first +
                           random.pick(std::span(chain.rate).subspan(first, chain.row_start[state + 1] - first), out)];
    }
  }
  return anchors;
}

/// Each anchor's jumps give way to one of rate 1 into the first, which leaves one closed class with gain 0.
Chain stopped(const Chain& chain, const std::vector<StateIndex>& anchors) {
  std::vector<bool> is_anchor(chain.size());
  for (const StateIndex anchor : anchors) is_anchor[anchor] = true;
  Chain result;
  for (StateIndex from = 0; from < chain.size(); ++from) {
    if (!is_anchor[from]) chain.for_each_jump(from, [&](StateIndex to, double rate) { result.add(to, rate); });
    if (is_anchor[from] && from != anchors[0]) result.add(anchors[0], 1);
    result.end_row();
  }
  return result;
}

/// Sums of a cost along paths, until they first meet an anchor.
class PathSums {
 public:
  PathSums(const Chain& chain, std::vector<StateIndex> anchors, SolverPlan& plan, const Budget& budget)
      : anchors_(std::move(anchors)),
        stopped_(stopped(chain, anchors_)),
        solver_(ChainRows::of(stopped_), plan, budget) {
    plan.root = anchors_[0];
  }

  /// The expected sum of `cost`, plus `last[k]` if the path ends at the k-th anchor.
  Vector operator()(Vector cost, const Vector& last = {}) {
    const double base = last.empty() ? 0 : last[0];
    for (std::size_t k = 0; k < anchors_.size(); ++k) cost[anchors_[k]] = last.empty() ? 0 : last[k] - base;
    Vector sums;
    solver_.refined_poisson(cost, sums);
    const double shift = base - sums[anchors_[0]];
    for (double& sum : sums) sum += shift;
    return sums;
  }

 private:
  std::vector<StateIndex> anchors_;
  Chain stopped_;
  ChainSolver solver_;
};

}  // namespace

Vector multichain_poisson(const Chain& chain, const Classes& classes, Vector& b, SolverPlan& plan,
                          const Budget& budget) {
  const std::vector<StateIndex> anchors = frequent_states(chain, classes);
  PathSums sums(chain, anchors, plan, budget);
  // A class's gain is the cost of a cycle from its anchor over the cycle's length.
  const Vector cost = sums(b);
  const Vector time = sums(Vector(b.size(), 1));
  Vector class_gains;
  for (const StateIndex anchor : anchors) {
    class_gains.push_back((b[anchor] + chain.drift(cost, anchor)) / (1 + chain.drift(time, anchor)));
  }
  Vector gain = sums(Vector(b.size()), class_gains);
  for (StateIndex state = 0; state < chain.size(); ++state) {
    if (classes.of[state] != Classes::transient) gain[state] = class_gains[classes.of[state]];
  }
  add_multiple(b, -1, gain);
  b = sums(b);
  return gain;
}

Vector limiting_law(const ChainRows& rows, StateIndex start, const Vector& guess, double precision, SolverPlan& plan,
                    const Budget& budget) {
  ChainSolver solver(rows, plan, budget);
  const Classes& classes = solver.classes();
  if (classes.count() == 1) return solver.law(guess, precision);
  const Chain& chain = solver.chain();
  // If every class starts again at one vanishing rate, each is visited in proportion to its chance of absorbing, and
  // elimination is exact for that at any scale. A start within a class never sees the others, so they may end at once.
  const bool absorbed = classes.of[start] != Classes::transient;
  Chain renewed;
  for (StateIndex from = 0; from < chain.size(); ++from) {
    chain.for_each_jump(from, [&](StateIndex to, double rate) { renewed.add(to, rate); });
    if (classes.of[from] != Classes::transient && classes.of[from] != classes.of[start])
      renewed.add(start, absorbed ? 1 : 1e-60);
    renewed.end_row();
  }
  if (absorbed) return ChainSolver(ChainRows::of(renewed), plan, budget).law(guess, precision);
  const std::vector<long double> law = Elimination(renewed, {.root = start}, budget).law();
  Vector result(law.size());
  for (StateIndex state = 0; state < chain.size(); ++state) {
    if (classes.of[state] != Classes::transient) result[state] = double(law[state]);
  }
  return result;
}

}  // namespace foster
