#include "solvers/exact/stencil.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/exact/reach.hpp"

namespace foster {
namespace {

/// Long lines are cut, so that threads can share them and a run's arrays stay in cache.
constexpr Int longest_run = 1024;
/// What the solvers hold beside the stencil, at their peak.
constexpr double bytes_per_state = 650;
constexpr double bytes_per_row = 24;
constexpr double bytes_per_jump = 40;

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

Chain Stencil::chain(const RowTable& weights) const {
  Chain chain;
  chain.row_start.reserve(size() + 1);
  Vector rates;
  std::vector<int> used;
  for (const Run& run : runs_) {
    rates.resize(std::max(rates.size(), run.pattern->jumps.size()));
    for (StateIndex k = 0; k < run.length; ++k) {
      for_each_jump(run, k, weights, [&](int jump, double rate) {
        if (rates[jump] == 0) used.push_back(jump);
        rates[jump] += rate;
      });
      for (const int jump : used) {
        const StateIndex to = target(links(run)[jump], k);
        if (to != run.first + k && rates[jump] > 0) chain.add(to, rates[jump]);
        rates[jump] = 0;
      }
      used.clear();
      chain.end_row();
    }
  }
  return chain;
}

}  // namespace foster
