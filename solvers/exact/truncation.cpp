#include "solvers/exact/truncation.hpp"

#include <algorithm>
#include <numeric>

#include "solvers/linear/multichain.hpp"

namespace foster {
namespace {

/// The part of a box where its walls have little effect on the policy.
Box core(const Model& model, const Box& box) {
  Box inner = box;
  for (int i = 0; i < model.state_size(); ++i) {
    const Variable& variable = model.state[i];
    if (box[i].min > variable.range.min) inner[i].min += (variable.start - box[i].min + 2) / 3;
    if (box[i].max < variable.range.max) inner[i].max -= (box[i].max - variable.start + 2) / 3;
  }
  return inner;
}

/// The previous policy in the core of its box, and elsewhere the one that most lowers the squared distance from the
/// start. Starting from a policy that heads home keeps clear of the nearly closed classes at the walls.
RowTable first_policy(const Stencil& stencil, const Control& control, const Vector& h, const Truncation* previous) {
  const Model& model = stencil.model();
  const std::vector<int> x_slots = model.x_slots();
  Vector distance(stencil.size());
  stencil.space().for_each([&](StateIndex index, const Point& state) {
    for (const int i : x_slots) distance[index] += std::pow(double(state[i] - model.state[i].start), 2);
  });
  RowTable preference = row_drifts(stencil, distance);
  if (previous != nullptr) {
    RowTable values;
    row_values(stencil, h, values);
    const LineNumbers inner(core(model, previous->space().box()), 0);
    stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
      if (!inner.contains(state)) return;
      for (int row = 0; row < int(run.pattern->rows.size()); ++row)
        preference[run.entry(row, k)] = values[run.entry(row, k)];
    });
  }
  return greedy_weights(stencil, control, preference);
}

}  // namespace

Vector carried(const Vector& values, const StateSpace& from, const StateSpace& to, bool nearest, double missing) {
  Vector result(to.size(), missing);
  const int axis = from.axis();
  const StateSpace::Segment* segment = nullptr;
  Point source;
  to.for_each([&](StateIndex index, const Point& state) {
    source = state;
    for (std::size_t i = 0; nearest && i < source.size(); ++i) source[i] = from.box()[i].clip(source[i]);
    if (!from.lines().contains(source)) return;
    if (segment == nullptr || segment->line != from.lines().line(source) ||
        !segment->positions.contains(source[axis])) {
      segment = from.segment(source);
    }
    if (segment != nullptr) result[index] = values[segment->first + source[axis] - segment->positions.min];
  });
  return result;
}

Truncation::Truncation(std::shared_ptr<Patterns> shared_patterns, const Problem& problem, StateSpace states,
                       double tolerance, const Truncation* previous)
    : patterns(std::move(shared_patterns)),
      stencil(*patterns, std::make_shared<const StateSpace>(std::move(states))),
      control(problem.control(stencil)),
      plan(space(), stencil.pace()) {
  plan.root = stencil.start();
  Vector h = previous == nullptr ? Vector() : carried(previous->solution.h, previous->space(), space(), true);
  RowTable first = control.is_fixed() ? RowTable() : first_policy(stencil, control, h, previous);
  solution = solve_finite(stencil, control, plan, std::move(h), std::move(first), {tolerance}, patterns->budget());
}

std::optional<double> Truncation::value_at(std::span<const Int> state) const {
  const StateIndex index = space().find(state);
  return index == no_state ? std::nullopt : std::optional(solution.h[index]);
}

void Truncation::find_law(double precision) {
  law = limiting_law(stencil.chain(solution.weights), stencil.start(), std::move(law), precision, plan,
                     patterns->budget());
}

}  // namespace foster
