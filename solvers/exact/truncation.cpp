#include "solvers/exact/truncation.hpp"

#include <algorithm>
#include <numeric>

#include "solvers/linear/multichain.hpp"
#include "solvers/linear/vectors.hpp"

namespace foster {
namespace {

/// Calls work(segment, its first state) for each, on all threads.
template <class Work>
void for_each_segment(const StateSpace& space, Work work) {
  share_out(space.segments().size(), threads_for(space.size()), [&](std::size_t first, std::size_t end) {
    Point state(space.dimension());
    for (const StateSpace::Segment& segment : space.segments().subspan(first, end - first)) {
      space.lines().point(segment.line, segment.positions.min, state);
      work(segment, state);
    }
  });
}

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

}  // namespace

RowTable homeward_policy(const Stencil& stencil, const Control& control, const Vector& h, const Box* known) {
  if (control.is_fixed()) return {};
  const Model& model = stencil.model();
  const StateSpace& space = stencil.space();
  const std::vector<int> x_slots = model.x_slots();
  const int axis = space.axis();
  const bool axis_counts = std::ranges::count(x_slots, axis) > 0;
  Vector distance(stencil.size());
  for_each_segment(space, [&](const StateSpace::Segment& segment, const Point& first) {
    const auto square = [&](int i, Int k) { return std::pow(double(first[i] + k - model.state[i].start), 2); };
    double across = 0;
    for (const int i : x_slots) across += i == axis ? 0 : square(i, 0);
    for (Int k = 0; k < segment.positions.size(); ++k)
      distance[segment.first + k] = across + (axis_counts ? square(axis, k) : 0);
  });
  RowTable preference = row_drifts(stencil, distance);
  if (known == nullptr) return greedy_weights(stencil, control, preference);
  RowTable values;
  row_values(stencil, h, values);
  const LineNumbers inner(core(model, *known), axis);
  const Range along = inner.box()[axis];
  for_each_segment(space, [&](const StateSpace::Segment& segment, Point& state) {
    state[axis] = along.min;
    if (!inner.contains(state)) return;
    const Int offset = segment.first - segment.positions.min;  // from a position to an index
    for (const Run& run : stencil.runs_of(segment.first, segment.first + StateIndex(segment.positions.size()))) {
      const auto from = StateIndex(std::clamp<Int>(along.min + offset - run.first, 0, run.length));
      const auto to = StateIndex(std::clamp<Int>(along.max + 1 + offset - run.first, from, run.length));
      for (int row = 0; row < std::ssize(run.pattern->rows); ++row)
        std::copy_n(values.begin() + run.entry(row, from), to - from, preference.begin() + run.entry(row, from));
    }
  });
  return greedy_weights(stencil, control, preference);
}

Vector carried(const Vector& values, const StateSpace& from, const StateSpace& to, bool nearest, double missing) {
  Vector result(to.size(), missing);
  const int axis = to.axis();
  for_each_segment(to, [&](const StateSpace::Segment& own, Point& source) {
    for (std::size_t i = 0; nearest && i < source.size(); ++i) source[i] = from.box()[i].clip(source[i]);
    const StateSpace::Segment* found = nullptr;
    for (Int position = own.positions.min; position <= own.positions.max; ++position) {
      source[axis] = nearest ? from.box()[axis].clip(position) : position;
      if (found == nullptr || from.axis() != axis || !found->positions.contains(source[axis]))
        found = from.segment(source);
      if (found == nullptr) continue;
      result[own.first + position - own.positions.min] =
          values[found->first + source[from.axis()] - found->positions.min];
    }
  });
  return result;
}

Truncation::Truncation(std::shared_ptr<Patterns> shared_patterns, const Problem& problem, StateSpace states,
                       const IterationOptions& options, const Truncation* previous)
    : patterns(std::move(shared_patterns)),
      stencil(*patterns, std::make_shared<const StateSpace>(std::move(states))),
      control(problem.control(stencil)),
      plan(space(), stencil.pace()) {
  plan.root = stencil.start();
  plan.may_split = previous != nullptr && previous->plan.may_split;
  Vector h = previous == nullptr ? Vector() : carried(previous->solution.h, previous->space(), space(), true);
  RowTable first = homeward_policy(stencil, control, h, previous == nullptr ? nullptr : &previous->space().box());
  solution = solve_finite(stencil, control, plan, std::move(h), std::move(first), options, patterns->budget());
}

std::optional<double> Truncation::value_at(std::span<const Int> state) const {
  const StateIndex index = space().find(state);
  return index == no_state ? std::nullopt : std::optional(solution.h[index]);
}

Vector Truncation::costs() const {
  Vector result;
  bellman_residual(stencil, {solution.weights}, Vector(stencil.size()), result);
  return result;
}

double Truncation::mean_cost() const { return std::inner_product(law.begin(), law.end(), costs().begin(), 0.0); }

double Truncation::unit_of_zero() const {
  const Vector costs = this->costs();
  double mean = 0;
  for (std::size_t state = 0; state < costs.size(); ++state) mean += law[state] * std::abs(costs[state]);
  return 1e-4 * (mean > 0 ? mean : largest_size(costs));
}

void Truncation::find_law(double precision) {
  law = limiting_law(stencil.rows(solution.weights), stencil.start(), law, precision, plan, patterns->budget());
}

}  // namespace foster
