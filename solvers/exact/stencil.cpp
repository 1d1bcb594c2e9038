#include "solvers/exact/stencil.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/exact/reach.hpp"

namespace foster {
namespace {

/// Long lines are cut, so that threads can share them and a run's arrays stay in cache.
constexpr Int longest_run = 1024;
/// What the solvers hold beside the stencil, at their peak.
constexpr double bytes_per_state = 200;
constexpr double bytes_per_row = 24;
constexpr double bytes_per_jump = 24;

}  // namespace

Stencil::Stencil(Patterns& patterns, std::shared_ptr<const StateSpace> space)
    : patterns_(&patterns),
      space_(std::move(space)),
      start_(space_->find(model().start())),
      pace_(space_->dimension()),
      landing_(space_->dimension()) {
  const int axis = space_->axis();
  double bytes = bytes_per_state * size();
  Point state(space_->dimension());
  for (const StateSpace::Segment& segment : space_->segments()) {
    space_->lines().point(segment.line, segment.positions.min, state);
    while (state[axis] <= segment.positions.max) {
      patterns.budget().check_memory(bytes + patterns.bytes());
      if (runs_.size() % 1024 == 0) patterns.budget().check_time();
      Int length = std::min(segment.positions.max - state[axis] + 1, longest_run);
      const Pattern& pattern = patterns.find(state, axis, 1, length);
      add_run({&pattern, segment.first + StateIndex(state[axis] - segment.positions.min), StateIndex(length)}, state);
      const auto jumps = double(pattern.jumps.size());
      const auto arrays = double(pattern.rows.size() + pattern.varying.size());
      bytes += 2 * (sizeof(Run) + jumps * sizeof(Link)) +
               runs_.back().length * (bytes_per_jump * jumps + bytes_per_row * arrays);
    }
  }
}

Stencil::Stencil(Patterns& patterns, const Box& box)
    : Stencil(patterns, std::make_shared<const StateSpace>(reachable_states(patterns, box))) {}

void Stencil::add_run(Run run, Point& state) {
  run.links = std::int64_t(links_.size());
  run.coefficients = std::int64_t(coefficients_.size());
  run.rows = row_table_size_;
  for (const Jump* jump : run.pattern->jumps) links_.push_back(link(*jump, state, run));
  add_coefficients(run, state);
  add_pace(run, state);
  row_table_size_ += std::int64_t(run.pattern->rows.size()) * run.length;
  state[space_->axis()] += run.length;
  runs_.push_back(run);
}

/// Shortens the run to where the link holds.
Link Stencil::link(const Jump& jump, const Point& state, Run& run) {
  const int axis = space_->axis();
  const Box& box = space_->box();
  const auto shorten = [&run](Int length) { run.length = StateIndex(std::min<Int>(run.length, length)); };
  const std::optional<int> regular = stride_along(jump, axis);
  if (!regular) shorten(1);
  int stride = regular.value_or(0);

  jump.apply(state, landing_);
  if (stride == 1 && landing_[axis] < box[axis].min) shorten(box[axis].min - landing_[axis]);
  if (!box[axis].contains(landing_[axis])) stride = 0;
  for (std::size_t i = 0; i < box.size(); ++i) {
    run.clipped |= !box[i].contains(landing_[i]);
    landing_[i] = box[i].clip(landing_[i]);
  }
  const StateSpace::Segment* segment = space_->segment(landing_);
  if (segment == nullptr) {
    shorten(1);
    run.clipped = true;
    return {run.first, 0};
  }
  if (stride == 1) shorten(segment->positions.max - landing_[axis] + 1);
  return {segment->first + StateIndex(landing_[axis] - segment->positions.min), stride};
}

void Stencil::add_coefficients(const Run& run, Point state) {
  const int axis = space_->axis();
  const Int first = state[axis];
  for (const Formula& formula : run.pattern->varying) {
    state[axis] = first;
    if (formula.is_affine()) {
      const double origin = formula.at(state);
      const double slope = formula.polynomial().coefficient(Monomial(axis)).to_double();
      for (StateIndex k = 0; k < run.length; ++k) coefficients_.push_back(origin + slope * k);
      continue;
    }
    for (; state[axis] < first + run.length; ++state[axis]) {
      coefficients_.push_back(formula.at(state));
      if (!std::isfinite(coefficients_.back())) {
        throw OutOfBudget(fmt::format("a cost or a rate overflows in the state {}", model().describe(state)));
      }
    }
  }
}

void Stencil::add_pace(const Run& run, const Point& state) {
  const Pattern& pattern = *run.pattern;
  const auto add_row = [&](const Pattern::Row& row, double share) {
    double total = 0;
    for (const Pattern::Term& term : row.terms) {
      const double rate = std::max(value(run, term.weight, 0), value(run, term.weight, run.length - 1));
      total += rate;
      pattern.jumps[term.jump]->apply(state, landing_);
      for (std::size_t i = 0; i < pace_.size(); ++i) pace_[i] += landing_[i] == state[i] ? 0 : share * rate;
    }
    return total;
  };
  const double share = double(run.length) / size();
  const double common = add_row(pattern.common, share);
  for (const Pattern::Row& row : pattern.rows) {
    fastest_rate_ = std::max(fastest_rate_, common + add_row(row, share / double(pattern.rows.size())));
  }
}

std::vector<Point> Stencil::open_walls() {
  std::vector<Point> exits;
  for (const Run& run : runs_) {
    if (!run.clipped) continue;
    const Point first = space_->point(run.first);
    for (std::size_t j = 0; j < run.pattern->jumps.size(); ++j) {
      const Jump& jump = *run.pattern->jumps[j];
      jump.apply(first, landing_);
      if (space_->lines().contains(landing_)) continue;
      links_[run.links + j] = {StateIndex(exits.size()), Link::exit};
      for (Point state = first; state[space_->axis()] < first[space_->axis()] + run.length; ++state[space_->axis()]) {
        jump.apply(state, exits.emplace_back(state.size()));
      }
    }
  }
  exit_costs_.assign(exits.size(), 0);
  return exits;
}

void Stencil::visit_jumps(const Run& run, const RowTable& weights, const ChainRows::Take& take) const {
  const Pattern& pattern = *run.pattern;
  const StateIndex length = run.length;
  thread_local Vector rates;
  thread_local std::vector<int> used;
  thread_local std::vector<int> place_of;
  place_of.resize(std::max(place_of.size(), pattern.jumps.size()), -1);
  const auto add_row = [&](const Pattern::Row& row, const double* share) {
    for (const auto& [jump, weight] : row.terms) {
      const bool is_new = place_of[jump] < 0;
      if (is_new) {
        place_of[jump] = int(used.size());
        used.push_back(jump);
        rates.resize(std::max(rates.size(), used.size() * length));
      }
      double* sum = &rates[std::size_t(place_of[jump]) * length];
      if (is_new && weight.varying < 0) {
        const double rate = weight.constant;
#pragma omp simd
        for (StateIndex k = 0; k < length; ++k) sum[k] = share[k] * rate;
        continue;
      }
      for (StateIndex k = 0; k < length; ++k) sum[k] = (is_new ? 0 : sum[k]) + share[k] * value(run, weight, k);
    }
  };
  static const Vector always(longest_run, 1);
  add_row(pattern.common, always.data());
  for (int row = 0; row < std::ssize(pattern.rows); ++row) {
    const double* share = &weights[run.entry(row, 0)];
    if (std::any_of(share, share + length, [](double weight) { return weight != 0; }))
      add_row(pattern.rows[row], share);
  }
  for (const int jump : used) {
    const Link link = links(run)[jump];
    const bool is_regular = link.stride == 1 && (length > 1 || pattern.jumps[jump]->is_shift());
    take({run.first, std::span(rates).subspan(std::size_t(std::exchange(place_of[jump], -1)) * length, length),
          target(link, 0), std::max(link.stride, 0), is_regular});
  }
  used.clear();
}

ChainRows Stencil::rows(const RowTable& weights) const {
  return {size(), [this, &weights](StateIndex first, StateIndex end, const ChainRows::Take& take) {
            for (const Run& run : runs_of(first, end)) visit_jumps(run, weights, take);
          }};
}

}  // namespace foster
