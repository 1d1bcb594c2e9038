#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "solvers/exact/pattern.hpp"
#include "solvers/linear/chain.hpp"

namespace foster {

/// Where a jump takes the k-th state of a run: to first + k * stride, with a stride of 0 or 1.
struct Link {
  /// A stride that marks an exit: the jump pays entry first + k of Stencil::exit_costs() and restarts at the start
  /// state.
  static constexpr StateIndex exit = -1;

  StateIndex first = 0;
  StateIndex stride = 0;
};

/// A number for each row of each state's pattern: its value, or how often a policy uses it.
using RowTable = Vector;

/// Neighbouring states that share a pattern, and whose jumps land side by side.
struct Run {
  const Pattern* pattern = nullptr;
  StateIndex first = 0;
  StateIndex length = 0;
  std::int64_t links = 0;         // where its links start in the stencil: one for each jump
  std::int64_t coefficients = 0;  // likewise: `length` values for each varying formula
  std::int64_t rows = 0;          // where it starts in a RowTable
  bool clipped = false;           // whether some jump leaves the state space

  /// The entry of a RowTable for a row at the k-th state.
  std::int64_t entry(int row, StateIndex k) const { return rows + std::int64_t(row) * length + k; }
  /// The first of a group's rows whose value is least at the k-th state.
  int least_row(const Pattern::Group& group, StateIndex k, const RowTable& values) const {
    return std::ranges::min(group.rows, {}, [&](int row) { return values[entry(row, k)]; });
  }
};

/// A model on finitely many states, with no matrix stored. A jump out of the box is clipped to the nearest state;
/// if that is not in the space either, the jump does not happen.
class Stencil {
 public:
  /// `patterns` must outlive this.
  Stencil(Patterns& patterns, std::shared_ptr<const StateSpace> space);
  /// On the states that the start reaches within a box.
  Stencil(Patterns& patterns, const Box& box);

  const Model& model() const { return patterns_->model(); }
  const Patterns& patterns() const { return *patterns_; }
  const StateSpace& space() const { return *space_; }
  const std::shared_ptr<const StateSpace>& shared_space() const { return space_; }
  StateIndex size() const { return space_->size(); }
  StateIndex start() const { return start_; }
  std::int64_t row_table_size() const { return row_table_size_; }
  /// Whether no jump leaves the box, which then holds the whole model.
  bool is_whole() const { return std::ranges::none_of(runs_, &Run::clipped); }
  /// The largest total rate out of a state, roughly.
  double fastest_rate() const { return fastest_rate_; }
  /// The mean rate at which each state variable changes, roughly.
  const Vector& pace() const { return pace_; }

  std::span<const Run> runs() const { return runs_; }
  /// The runs of the states from `first` to `end`, which are whole segments.
  std::span<const Run> runs_of(StateIndex first, StateIndex end) const {
    const auto from = std::ranges::lower_bound(runs_, first, {}, &Run::first);
    return {from, std::find_if(from, runs_.end(), [end](const Run& run) { return run.first >= end; })};
  }
  const Link* links(const Run& run) const { return links_.data() + run.links; }
  const double* coefficients(const Run& run) const { return coefficients_.data() + run.coefficients; }
  double value(const Run& run, const Pattern::Coefficient& coefficient, StateIndex k) const {
    return coefficient.varying < 0 ? coefficient.constant
                                   : coefficients(run)[std::int64_t(coefficient.varying) * run.length + k];
  }

  /// Calls visit(run, k, state) for the k-th state of each run, in order.
  template <class Visit>
  void for_each_state(Visit visit) const {
    const Run* run = runs_.data();
    space_->for_each([&](StateIndex index, const Point& state) {
      if (index == run->first + run->length) ++run;
      visit(*run, index - run->first, state);
    });
  }

  /// Calls visit(jump, rate) for each jump of the pattern that the k-th state of a run makes under a policy.
  template <class Visit>
  void for_each_jump(const Run& run, StateIndex k, const RowTable& weights, Visit visit) const {
    for (const Pattern::Term& term : run.pattern->common.terms) visit(term.jump, value(run, term.weight, k));
    for (int row = 0; row < int(run.pattern->rows.size()); ++row) {
      const double weight = weights[run.entry(row, k)];
      if (weight == 0) continue;
      for (const Pattern::Term& term : run.pattern->rows[row].terms)
        visit(term.jump, weight * value(run, term.weight, k));
    }
  }

  /// Calls visit(state, exit, rate) for each jump through an open wall under a policy.
  template <class Visit>
  void for_each_exit(const RowTable& weights, Visit visit) const {
    for (const Run& run : runs_) {
      for (StateIndex k = 0; run.clipped && k < run.length; ++k) {
        for_each_jump(run, k, weights, [&](int jump, double rate) {
          const Link link = links(run)[jump];
          if (link.stride == Link::exit) visit(run.first + k, link.first + k, rate);
        });
      }
    }
  }

  /// Turns every jump out of the box into an exit, at a cost of 0, and gives the state that each one would reach.
  std::vector<Point> open_walls();
  Vector& exit_costs() { return exit_costs_; }
  const Vector& exit_costs() const { return exit_costs_; }
  StateIndex target(const Link& link, StateIndex k) const {
    return link.stride == Link::exit ? start_ : link.first + k * link.stride;
  }

  /// The Markov chain of a policy.
  Chain chain(const RowTable& weights) const { return rows(weights).assembled(); }
  /// The same, read when asked from this stencil and these weights.
  ChainRows rows(const RowTable& weights) const;

 private:
  void visit_jumps(const Run& run, const RowTable& weights, const ChainRows::Take& take) const;
  void add_run(Run run, Point& state);
  Link link(const Jump& jump, const Point& state, Run& run);
  void add_coefficients(const Run& run, Point state);
  void add_pace(const Run& run, const Point& state);

  Patterns* patterns_;
  std::shared_ptr<const StateSpace> space_;
  StateIndex start_;
  std::vector<Run> runs_;
  std::vector<Link> links_;
  Vector coefficients_, exit_costs_;
  std::int64_t row_table_size_ = 0;
  double fastest_rate_ = 0;
  Vector pace_;
  Point landing_;
};

}  // namespace foster
