#include "solvers/exact/walls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/model/limits.hpp"

namespace foster {
namespace {

/// A bounded variable with at most this many values is never truncated.
constexpr Int short_range = 32;
constexpr double first_box_states = 500;
constexpr Int least_side = 4;
constexpr int most_dimensions = 8;

/// How far a wall is from the start, and moving it.
struct Reach {
  const Variable& variable;
  Range& range;
  bool upper;

  Int get() const { return upper ? range.max - variable.start : variable.start - range.min; }
  bool is_wall() const { return upper ? range.max < variable.range.max : range.min > variable.range.min; }
  void extend_to(double distance) const {
    const Int wanted = std::max(get(), Int(std::min(std::ceil(distance), double(limits::magnitude))));
    (upper ? range.max : range.min) = variable.range.clip(variable.start + (upper ? wanted : -wanted));
  }
};

/// One step may multiply the number of states by about 8.
double largest_factor(const Model& model) {
  const auto dimensions = std::max<double>(1, double(std::ranges::count_if(model.state, is_long)));
  return std::max(std::pow(8, 1 / dimensions), 1.5);
}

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
  return std::max(1.0, std::abs(value));
}

/// The mean change of a variable at the k-th state of a run, were that state moved very far out along it.
double far_push(const Truncation& truncation, const RowTable& weights, const Run& run, StateIndex k, Point state,
                const Wall& wall) {
  const Pattern& pattern = *run.pattern;
  const Range& range = truncation.stencil.model().state[wall.variable].range;
  state[wall.variable] = range.clip(wall.upper ? 1'000'000'000 : -1'000'000'000);
  Point landing(state.size());
  const auto push = [&](const Pattern::Row& row) {
    double sum = 0;
    for (const auto& [jump, weight] : row.terms) {
      pattern.jumps[jump]->apply(state, landing);
      sum += (weight.varying < 0 ? weight.constant : pattern.varying[weight.varying].at(state)) *
             double(landing[wall.variable] - state[wall.variable]);
    }
    return wall.upper ? sum : -sum;
  };
  double least = Bracket().lower;
  for (int row = 0; row < int(pattern.rows.size()); ++row) {
    if (!truncation.control.is_fixed() || weights[run.entry(row, k)] > 0)
      least = std::min(least, push(pattern.rows[row]));
  }
  return push(pattern.common) + least;
}

/// The same over all the states on a wall, by their stationary law. Those that jump across it may push outward in a
/// stable chain, if the others push back. A policy is asked what it does twice as far out. That law tells nothing if
/// the rates change further out, so then it is infinite.
double mean_far_push(const Truncation& truncation, const Wall& wall, Policy* policy) {
  RowTable weights = policy == nullptr ? truncation.solution.weights : RowTable(truncation.stencil.row_table_size());
  Vector choice;
  const Range& side = truncation.space().box()[wall.variable];
  double sum = 0;
  truncation.stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    if (state[wall.variable] != (wall.upper ? side.max : side.min) || truncation.law[run.first + k] == 0) return;
    Point far = state;
    if (policy != nullptr) try {
        far[wall.variable] += (wall.upper ? 1 : -1) * side.size();
        action_probabilities(*truncation.patterns, *policy, far, choice);
        add_row_weights(truncation.stencil, run, k, choice, 1, weights);
      } catch (const InputError&) {
        sum = infinity;  // that state may not be reachable
      }
    sum += truncation.law[run.first + k] * far_push(truncation, weights, run, k, state, wall);
    far[wall.variable] += wall.upper ? 1'000'000'007 : -1'000'000'007;
    const auto changes = [&](const Pattern::Row& row) {
      return std::ranges::any_of(row.terms, [&](const Pattern::Term& term) {
        return term.weight.varying >= 0 &&
               run.pattern->varying[term.weight.varying].at(far) != run.pattern->varying[term.weight.varying].at(state);
      });
    };
    if (changes(run.pattern->common) || std::ranges::any_of(run.pattern->rows, changes)) sum = infinity;
  });
  return sum;
}

}  // namespace

bool is_long(const Variable& variable) { return !variable.range.is_bounded() || variable.range.size() > short_range; }

std::vector<Wall> measure_walls(const Truncation& truncation, Policy* policy) {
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
  std::vector<bool> turns_back(walls.size());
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
        const bool is_open = !model.state[walls[w].variable].range.is_bounded();
        turns_back[w] = turns_back[w] || !is_open ||
                        !(far_push(truncation, truncation.solution.weights, run, k, state, walls[w]) >= 0);
        walls[w].crowded |= walls[w].decay == 0 && truncation.law[run.first + k] > 0;
        walls[w].deceives |= walls[w].decay > 0 && truncation.law[run.first + k] > 0;
        const double slope = slope_at_wall(truncation, state, truncation.solution.h[run.first + k], walls[w].variable);
        walls[w].error += truncation.law[run.first + k] * std::exchange(clipped[w], 0) * slope;
      }
    }
  }
  for (std::size_t w = 0; w < walls.size(); ++w)
    walls[w].deceives = walls[w].deceives && !turns_back[w] && !(mean_far_push(truncation, walls[w], policy) < 0);
  return walls;
}

std::vector<Wall> all_walls(const Model& model) {
  std::vector<Wall> walls;
  for (int i = 0; i < model.state_size(); ++i) {
    for (const bool upper : {false, true}) walls.push_back({i, upper, Bracket().lower});
  }
  return walls;
}

Box all_values(const Model& model) {
  Box box;
  for (const Variable& variable : model.state) box.push_back(variable.range);
  return box;
}

Box first_box(const Model& model) {
  const auto unbounded = model.is_finite() ? 0 : model.x_slots().size();
  if (unbounded > most_dimensions)
    throw OutOfBudget(
        fmt::format("{} unbounded variables are too many for a box, which `simulate` does not need", unbounded));
  const auto dimensions = std::max<double>(1, double(std::ranges::count_if(model.state, is_long)));
  const Int side = std::clamp(Int(std::pow(first_box_states, 1 / dimensions)), least_side, short_range);
  Box box;
  for (const Variable& variable : model.state) {
    const Range& range = variable.range;
    box.push_back(is_long(variable) ? Range{range.clip(variable.start - side), range.clip(variable.start + side)}
                                    : range);
  }
  return box;
}

Box box_with_sides(const Model& model, const std::vector<Int>& sides) {
  const std::vector<int> slots = model.x_slots();
  if (sides.size() != 1 && sides.size() != slots.size()) {
    throw InputError("a box for {} takes one side, or {}: one for each {}variable", model.name, slots.size(),
                     model.is_finite() ? "" : "unbounded ");
  }
  Box box = all_values(model);
  for (std::size_t k = 0; k < slots.size(); ++k) {
    const Int side = sides[sides.size() == 1 ? 0 : k];
    const Variable& variable = model.state[slots[k]];
    if (side < std::abs(variable.start) || side > limits::magnitude) {
      throw InputError("a side of {} does not fit {}, which starts at {}", side, variable.name, variable.start);
    }
    box[slots[k]] = {variable.range.clip(-side), variable.range.clip(side)};
  }
  return box;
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

Box grown_box(const Model& model, const Box& box, const std::vector<Wall>& walls, double target) {
  const auto erring =
      std::max<double>(1, double(std::ranges::count_if(walls, [](const Wall& wall) { return wall.error > 0; })));
  Box grown = box;
  for (const Wall& wall : walls) {
    const Reach reach{model.state[wall.variable], grown[wall.variable], wall.upper};
    const auto now = double(reach.get());
    const double excess = std::log(wall.error * erring / target);
    const double wanted = excess <= 0 && !wall.crowded ? now
                          : wall.decay > 0             ? now + 1.2 * excess / wall.decay
                                                       : Bracket().lower;
    reach.extend_to(std::clamp(wanted, 1.1 * now + 1, largest_factor(model) * now + 1));
  }
  return grown;
}

bool grow_past(const Model& model, const Box& needed, Box& box) {
  bool grew = false;
  for (int i = 0; i < model.state_size(); ++i) {
    for (const bool upper : {false, true}) {
      Range far = needed[i];
      const Int distance = Reach{model.state[i], far, upper}.get();
      const Reach reach{model.state[i], box[i], upper};
      if (!reach.is_wall() || distance <= 0 || reach.get() >= distance + distance / 8 + 2) continue;
      reach.extend_to(std::min(1.125 * double(distance) + 2, largest_factor(model) * double(reach.get()) + 1));
      grew = true;
    }
  }
  return grew;
}

std::string describe_box(const Model& model, const Box& box) {
  std::vector<std::string> sides;
  for (const int i : model.x_slots()) {
    sides.push_back(box[i].min >= 0 ? std::to_string(box[i].max) : fmt::format("{}..{}", box[i].min, box[i].max));
  }
  return fmt::format("{}", fmt::join(sides, " x "));
}

}  // namespace foster
