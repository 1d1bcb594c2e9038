#include "solvers/exact/bellman.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "lib/base/vector_targets.hpp"
#include "solvers/linear/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/exact/bellman.cpp"
#include <hwy/foreach_target.h>  // includes this file again for each target
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace foster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// `Count` vectors of neighbouring states in a run, from its k-th on. Several vectors share each term's decoding.
template <class Tag, int Count>
class Block {
 public:
  static constexpr int lanes = hn::MaxLanes(Tag());
  static constexpr int width = Count * lanes;
  using Values = std::array<hn::Vec<Tag>, Count>;

  HWY_INLINE Block(const Stencil& stencil, const Run& run, const double* h, StateIndex k, bool pays_exits = true)
      : stencil_(stencil),
        pays_exits_(pays_exits),
        links_(stencil.links(run)),
        coefficients_(stencil.coefficients(run)),
        length_(run.length),
        h_(h),
        k_(k),
        here_(load(h + run.first + k)) {}

  template <class Function>
  static HWY_INLINE Values each(Function function) {
    Values values;
#pragma GCC unroll 8
    for (int v = 0; v < Count; ++v) values[v] = function(v);
    return values;
  }
  static HWY_INLINE Values load(const double* from) {
    return each([&](int v) HWY_ATTR { return hn::LoadU(Tag(), from + v * lanes); });
  }
  static HWY_INLINE Values all(double value) {
    return each([&](int) HWY_ATTR { return hn::Set(Tag(), value); });
  }
  static HWY_INLINE Values multiply_add(const Values& a, const Values& b, const Values& c) {
    return each([&](int v) HWY_ATTR { return hn::MulAdd(a[v], b[v], c[v]); });
  }
  static HWY_INLINE void store(const Values& values, double* to) {
#pragma GCC unroll 8
    for (int v = 0; v < Count; ++v) hn::StoreU(values[v], Tag(), to + v * lanes);
  }

  HWY_INLINE Values coefficient(const Pattern::Coefficient& c) const {
    return c.varying < 0 ? all(c.constant) : load(coefficients_ + k_ + std::int64_t(c.varying) * length_);
  }

  /// Differences of h are exact where a sum of products would cancel.
  HWY_INLINE Values add_drift(const Pattern::Row& row, Values sum) const {
    for (const Pattern::Term& term : row.terms) {
      const Link link = links_[term.jump];
      const Values there = link.stride == 1   ? load(h_ + link.first + k_)
                           : link.stride == 0 ? all(h_[link.first])
                                              : exit(link);
      sum = multiply_add(coefficient(term.weight), each([&](int v) HWY_ATTR { return there[v] - here_[v]; }), sum);
    }
    return sum;
  }
  HWY_INLINE Values value(const Pattern::Row& row) const { return add_drift(row, coefficient(row.cost)); }

 private:
  HWY_INLINE Values exit(const Link& link) const {
    return multiply_add(all(pays_exits_ ? 1 : 0), load(&stencil_.exit_costs()[link.first + k_]),
                        all(h_[stencil_.start()]));
  }

  const Stencil& stencil_;
  bool pays_exits_;
  const Link* links_;
  const double* coefficients_;
  StateIndex length_;
  const double* h_;
  StateIndex k_;
  Values here_;
};

/// The last block overlaps the one before, and writes the same values again.
template <class B, class Kernel>
HWY_INLINE void cover_by(const Run& run, Kernel& kernel) {
  for (StateIndex k = 0; k < run.length; k += B::width)
    kernel.template block<B>(run, std::min(k, run.length - B::width));
}

/// Covers a run with the widest blocks that fit.
template <class Kernel>
HWY_INLINE void cover(const Run& run, Kernel& kernel) {
  using Full = hn::ScalableTag<double>;
  constexpr int lanes = hn::MaxLanes(Full());
  if (run.length == 1) return kernel.template block<Block<hn::CappedTag<double, 1>, 1>>(run, 0);
  if (run.length >= 4 * lanes) return cover_by<Block<Full, 4>>(run, kernel);
  if (run.length >= 2 * lanes) return cover_by<Block<Full, 2>>(run, kernel);
  if (run.length >= lanes) return cover_by<Block<Full, 1>>(run, kernel);
  cover_by<Block<hn::CappedTag<double, 2>, 1>>(run, kernel);
}

struct ResidualKernel {
  const Stencil& stencil;
  const Control& control;
  const double* h;
  double* r;
  double* weights;  // if not null, is brought up to date with the minimiser's choices
  bool changed = false;
  Vector rows, uses;  // the value and the weight of each row, for one block

  template <class B>
  HWY_INLINE void block(const Run& run, StateIndex k) {
    const Pattern& pattern = *run.pattern;
    const B at(stencil, run, h, k);
    typename B::Values sum = at.value(pattern.common);
    if (control.fixed.empty() && pattern.groups.size() == 1 && weights == nullptr) {
      typename B::Values best = B::all(infinity);
      for (const Pattern::Row& row : pattern.rows) best = least<B>(best, at.value(row));
      return B::store(B::each([&](int v) HWY_ATTR { return sum[v] + best[v]; }), r + run.first + k);
    }
    if (rows.size() < pattern.rows.size() * B::width) rows.resize(pattern.rows.size() * B::width);
    for (int row = 0; row < int(pattern.rows.size()); ++row) {
      const typename B::Values value = at.value(pattern.rows[row]);
      B::store(value, &rows[row * B::width]);
      if (!control.fixed.empty()) sum = B::multiply_add(B::load(&control.fixed[run.entry(row, k)]), value, sum);
    }
    if (!control.is_fixed()) {
      typename B::Values mean = B::all(0);
      for (const Pattern::Group& group : pattern.groups)
        mean = B::multiply_add(B::all(group.probability), least_of<B>(group), mean);
      sum = B::multiply_add(control.share.empty() ? B::all(1) : B::load(&control.share[run.first + k]), mean, sum);
    }
    B::store(sum, r + run.first + k);
    if (weights != nullptr) choose<B>(run, k);
  }

  /// In each group, the first row of least value.
  template <class B>
  HWY_INLINE void choose(const Run& run, StateIndex k) {
    const auto count = int(run.pattern->rows.size());
    uses.resize(rows.size());
    for (int row = 0; row < count; ++row)
      B::store(control.fixed.empty() ? B::all(0) : B::load(&control.fixed[run.entry(row, k)]), &uses[row * B::width]);
    const typename B::Values share = control.share.empty() ? B::all(1) : B::load(&control.share[run.first + k]);
    for (const Pattern::Group& group : run.pattern->groups) {
      const typename B::Values best = least_of<B>(group);
      typename B::Values left = B::multiply_add(share, B::all(group.probability), B::all(0));
      for (const int row : group.rows) {
        const typename B::Values value = B::load(&rows[row * B::width]);
        const auto taken = B::each([&](int v) HWY_ATTR { return hn::IfThenElseZero(value[v] == best[v], left[v]); });
        left = B::multiply_add(B::all(-1), taken, left);
        B::store(B::multiply_add(B::all(1), taken, B::load(&uses[row * B::width])), &uses[row * B::width]);
      }
    }
    for (int row = 0; row < count; ++row) {
      double* own = weights + run.entry(row, k);
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal choices are worked out alike, so their bits agree.
      if (std::memcmp(own, &uses[row * B::width], B::width * sizeof(double)) == 0) continue;
      B::store(B::load(&uses[row * B::width]), own);
      changed = true;
    }
  }

  template <class B>
  HWY_INLINE typename B::Values least_of(const Pattern::Group& group) const {
    typename B::Values best = B::all(infinity);
    for (const int row : group.rows) best = least<B>(best, B::load(&rows[row * B::width]));
    return best;
  }

  template <class B>
  static HWY_INLINE typename B::Values least(const typename B::Values& a, const typename B::Values& b) {
    return B::each([&](int v) HWY_ATTR { return hn::Min(a[v], b[v]); });
  }
};

struct RowKernel {
  const Stencil& stencil;
  const double* h;
  double* table;
  bool with_cost;

  template <class B>
  HWY_INLINE void block(const Run& run, StateIndex k) {
    const Pattern& pattern = *run.pattern;
    const B at(stencil, run, h, k, with_cost);
    const typename B::Values common = with_cost ? at.value(pattern.common) : at.add_drift(pattern.common, B::all(0));
    for (int row = 0; row < int(pattern.rows.size()); ++row) {
      const Pattern::Row& own = pattern.rows[row];
      const typename B::Values value = at.add_drift(own, with_cost ? at.coefficient(own.cost) : B::all(0));
      B::store(B::each([&](int v) HWY_ATTR { return common[v] + value[v]; }), table + run.entry(row, k));
    }
  }
};

/// A value that is not finite makes the bracket infinite.
void widen(Bracket& bracket, const double* first, const double* end) {
  constexpr hn::ScalableTag<double> tag;
  constexpr std::ptrdiff_t lanes = hn::MaxLanes(tag);
  auto lower = hn::Set(tag, bracket.lower);
  auto upper = hn::Set(tag, bracket.upper);
  auto zero_if_finite = hn::Zero(tag);
  for (; first < end; first += end - first >= lanes ? lanes : 1) {
    const auto values = end - first >= lanes ? hn::LoadU(tag, first) : hn::Set(tag, *first);
    lower = hn::Min(lower, values);
    upper = hn::Max(upper, values);
    zero_if_finite = hn::Or(zero_if_finite, values * hn::Zero(tag));
  }
  bracket = {hn::GetLane(hn::MinOfLanes(tag, lower)), hn::GetLane(hn::MaxOfLanes(tag, upper))};
  if (!hn::AllTrue(tag, zero_if_finite == hn::Zero(tag))) bracket = {-infinity, infinity};
}

}  // namespace

Improvement sweep_runs(const Stencil& stencil, std::span<const Run> runs, const Control& control, const double* h,
                       double* r, double* weights) {
  constexpr StateIndex cached_states = 1024;
  ResidualKernel kernel{stencil, control, h, r, weights};
  Bracket bracket;
  StateIndex measured = runs.empty() ? 0 : runs.front().first;
  for (const Run& run : runs) {
    cover(run, kernel);
    const StateIndex end = run.first + run.length;
    if (end - measured >= cached_states || &run == &runs.back())
      widen(bracket, r + std::exchange(measured, end), r + end);
  }
  return {bracket, kernel.changed};
}

void tabulate_runs(const Stencil& stencil, std::span<const Run> runs, const double* h, double* table, bool with_cost) {
  RowKernel kernel{stencil, h, table, with_cost};
  for (const Run& run : runs) cover(run, kernel);
}

}  // namespace foster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foster {

HWY_EXPORT(sweep_runs);
HWY_EXPORT(tabulate_runs);

namespace {

void tabulate(const Stencil& stencil, const Vector& h, RowTable& table, bool with_cost) {
  table.resize(stencil.row_table_size());
  share_out(stencil.runs().size(), threads_for(stencil.size()), [&](std::size_t first, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(tabulate_runs)
    (stencil, stencil.runs().subspan(first, end - first), h.data(), table.data(), with_cost);
  });
}

Improvement sweep(const Stencil& stencil, const Control& control, const Vector& h, Vector& r, double* weights) {
  r.resize(h.size());
  const auto sweep_part = [&](std::size_t first, std::size_t end) {
    return HWY_DYNAMIC_DISPATCH(sweep_runs)(stencil, stencil.runs().subspan(first, end - first), control, h.data(),
                                            r.data(), weights);
  };
  Improvement all;
  for (const auto& [bracket, changed] :
       results_of_parts(stencil.runs().size(), threads_for(stencil.size()), sweep_part)) {
    all = {{std::min(all.bracket.lower, bracket.lower), std::max(all.bracket.upper, bracket.upper)},
           all.changed || changed};
  }
  return all;
}

}  // namespace

Bracket bellman_residual(const Stencil& stencil, const Control& control, const Vector& h, Vector& r) {
  return sweep(stencil, control, h, r, nullptr).bracket;
}

Improvement improve_policy(const Stencil& stencil, const Control& control, const Vector& h, Vector& r,
                           RowTable& weights) {
  weights.resize(stencil.row_table_size());
  return sweep(stencil, control, h, r, weights.data());
}

void row_values(const Stencil& stencil, const Vector& h, RowTable& values) { tabulate(stencil, h, values, true); }

RowTable row_drifts(const Stencil& stencil, const Vector& h) {
  RowTable drifts;
  tabulate(stencil, h, drifts, false);
  return drifts;
}

}  // namespace foster
#endif
