#include "solvers/exact/walls.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace foster {
namespace {

/// The stationary law of each variable, from the corner of the box.
std::vector<Vector> marginal_laws(const Truncation& truncation) {
  const Box& box = truncation.space().box();
  std::vector<Vector> laws;
  for (const Range& range : box) laws.emplace_back(range.size());
  truncation.space().for_each([&](StateIndex index, const Point& state) {
    for (std::size_t i = 0; i < box.size(); ++i) laws[i][state[i] - box[i].min] += truncation.law[index];
  });
  return laws;
}

/// Compares the law's mass in the two outer quarters of the way to a wall.
double decay_toward(const Vector& law, Int start, bool upper) {
  const Int reach = upper ? std::ssize(law) - 1 - start : start;
  const Int band = reach / 4;
  const auto mass_from = [&](Int near) {
    double mass = 0;
    for (Int distance = near; distance < near + band; ++distance) mass += law[start + (upper ? distance : -distance)];
    return mass;
  };
  const double ratio = mass_from(reach - 2 * band) / mass_from(reach - band);
  return ratio > 1 && std::isfinite(ratio) ? std::log(ratio) / double(band) : 0;
}

/// The slope that h would have at a state by the wall. Clipping flattens it there, so this is three times the mean
/// slope over the outer half of the box.
double slope_at_wall(const Truncation& truncation, Point state, double value, int variable) {
  const Int outer = state[variable];
  const Int start = truncation.stencil.model().state[variable].start;
  for (state[variable] = (outer + start) / 2; state[variable] != outer; state[variable] += outer > start ? 1 : -1) {
    if (const auto inner = truncation.value_at(state))
      return 3 * std::abs((value - *inner) / double(outer - state[variable]));
  }
  return std::abs(value);
}

}  // namespace

std::vector<Wall> measure_walls(const Truncation& truncation) {
  const Stencil& stencil = truncation.stencil;
  const Model& model = stencil.model();
  const Box& box = stencil.space().box();
  const std::vector<Vector> laws = marginal_laws(truncation);
  std::vector<Wall> walls = all_walls(model);
  for (Wall& wall : walls) {
    const int i = wall.variable;
    wall = {i, wall.upper, 0, decay_toward(laws[i], model.state[i].start - box[i].min, wall.upper)};
  }
  Point landing(model.state_size());
  Vector clipped(walls.size());

  for (const Run& run : stencil.runs()) {
    if (!run.clipped) continue;
    Point state = stencil.space().point(run.first);
    for (StateIndex k = 0; k < run.length; ++k, ++state[stencil.space().axis()]) {
      stencil.for_each_jump(run, k, truncation.solution.weights, [&](int jump, double rate) {
        run.pattern->jumps[jump]->apply(state, landing);
        for (int i = 0; i < model.state_size(); ++i) {
          const Int excess = landing[i] - box[i].clip(landing[i]);
          clipped[2 * i + (excess > 0 ? 1 : 0)] += rate * std::abs(double(excess));
        }
      });
      for (std::size_t w = 0; w < walls.size(); ++w) {
        if (clipped[w] == 0) continue;
        walls[w].crowded |= walls[w].decay == 0 && truncation.law[run.first + k] > 0;

        const double slope = slope_at_wall(truncation, state, truncation.solution.h[run.first + k], walls[w].variable);
        walls[w].error += truncation.law[run.first + k] * std::exchange(clipped[w], 0) * slope;
      }
    }
  }
  return walls;
}

Box landmark_box(const Stencil& stencil, const Problem& problem) {
  Landmarks landmarks = stencil.patterns().landmarks();
  landmarks.note_comparisons();
  std::set<const Pattern*> seen;
  for (const Run& run : stencil.runs()) {
    if ((!problem.policy && !problem.threshold) || !run.clipped || !seen.insert(run.pattern).second) continue;
    for (const Point& observation : stencil.patterns().observations()) {
      Point situation = stencil.space().point(run.first);
      situation.insert(situation.end(), observation.begin(), observation.end());
      problem.policy ? problem.policy->add_landmarks(situation, landmarks)
                     : problem.threshold->add_landmarks(situation, landmarks);
    }
  }
  return landmarks.reach();
}

}  // namespace foster
