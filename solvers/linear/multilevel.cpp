#include "solvers/linear/multilevel.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/linear/vectors.hpp"

namespace foster {
namespace {

/// A merged chain moves about twice as fast as the smooth part of the one it stands for, so its answer falls short.
constexpr double overcorrection = 1.5;
constexpr double coarsest_restart = 1e-12;
constexpr int least_parallel_level = 8'000;
constexpr int most_rounds = 20;

/// Each step holds two more vectors, so single precision, which is for speed, takes few.
template <class Real>
constexpr int steps_in_a_round = sizeof(Real) == 4 ? 7 : 25;

}  // namespace

template <class Real>
Multilevel<Real>::Multilevel(const Hierarchy& hierarchy, const Budget& budget)
    : hierarchy_(hierarchy), budget_(budget) {
  const int threads = threads_for(std::ssize(hierarchy.slot_of));
  for (const Layout& layout : hierarchy.levels) {
    Level& level = levels_.emplace_back(
        Level{LineChain<Real>(layout, layout.slots() > least_parallel_level ? threads : 1), Values(layout.slots())});
    if (levels_.size() == 1) {
      for (const Slot slot : hierarchy.slot_of) level.source[slot] = Real(1) / Real(hierarchy.slot_of.size());
    } else {
      const Level& fine = *(levels_.end() - 2);
      const Layout& finer = fine.chain.layout();
      const Values ones(finer.pitch, 1);
      for (int line = 0; line < finer.lines; ++line) {
        Real* sum = &level.source[layout.slot(layout.parent[line])];
        kernels_.gather(finer.pitch, &fine.source[finer.slot(line)], ones.data(), sum,
                        layout.is_halved ? sum : nullptr);
      }
      level.b = level.e = Values(layout.slots());
    }
    level.weight = level.source;
  }
  for (Slot slot = 0; slot < hierarchy.levels.back().slots(); ++slot) {
    if (levels_.back().source[slot] > 0) coarsest_slots_.push_back(slot);
  }
}

template <class Real>
void Multilevel<Real>::set_chain(const ChainRows& rows) {
  const Layout& layout = hierarchy_.levels[0];
  const std::vector<Slot>& slot_of = hierarchy_.slot_of;
  levels_[0].chain.build([&](int line, typename LineChain<Real>::Builder& builder) {
    const auto add = [&](const Jumps& jumps) {
      const int position = slot_of[jumps.first] - layout.slot(line);
      const Slot target = slot_of[jumps.target];
      const auto count = int(jumps.rates.size());
      if (!jumps.is_regular) {
        for (int k = 0; k < count; ++k) builder.add({position + k, target + k * jumps.stride, Real(jumps.rates[k])});
        return;
      }
      Real* rates = builder.rates(builder.diagonal(layout.line_of(target), target % layout.pitch - position));
#pragma omp simd
      for (int k = 0; k < count; ++k) rates[position + k] += Real(jumps.rates[k]);
    };
    rows.visit(hierarchy_.line_start[line], hierarchy_.line_start[line + 1], std::ref(add));
  });
  coarsest_.reset();
}

template <class Real>
void Multilevel<Real>::set_weights(const Vector& weights) {
  for (std::size_t i = 0; i < weights.size(); ++i)
    levels_[0].weight[hierarchy_.slot_of[i]] = Real(std::max(weights[i], sizeof(Real) == 4 ? 1e-25 : 1e-100));
  coarsest_.reset();
}

template <class Real>
Vector Multilevel<Real>::weights() const {
  Vector result(hierarchy_.slot_of.size());
  std::ranges::transform(hierarchy_.slot_of, result.begin(), [this](Slot slot) { return levels_[0].weight[slot]; });
  return result;
}

/// Sums the finer level's weights, and takes the weighted means of its rates.
template <class Real>
void Multilevel<Real>::merge_into(std::size_t depth) {
  const Level& fine = levels_[depth - 1];
  Level& coarse = levels_[depth];
  const Layout& finer = fine.chain.layout();
  const Layout& layout = coarse.chain.layout();
  const int halve = layout.is_halved ? 1 : 0;
  const Values ones(finer.pitch, 1);
  coarse.chain.build([&](int line, typename LineChain<Real>::Builder& builder) {
    Real* total = &coarse.weight[layout.slot(line)];
    std::fill_n(total, layout.pitch, 0);
    builder.divisor = total;
    for (const int member : layout.members[line]) {
      const Real* weight = &fine.weight[finer.slot(member)];
      kernels_.gather(finer.pitch, weight, ones.data(), total, layout.is_halved ? total : nullptr);
      fine.chain.prefetch(member + 2, {&fine.weight});
      const auto& [diagonals, loose] = fine.chain.jumps_from(member);
      for (int d = 0; d < std::ssize(diagonals); ++d) {
        const auto [other, shift] = fine.chain.destination(member, d);
        if (layout.parent[other] == line && shift == 0) continue;
        const int even = builder.diagonal(layout.parent[other], shift >> halve);
        const int odd = builder.diagonal(layout.parent[other], (shift + halve) >> halve);
        kernels_.gather(finer.pitch, weight, diagonals[d].rate, builder.rates(even),
                        layout.is_halved ? builder.rates(odd) : nullptr);
      }
      for (const auto& [position, other, rate] : loose) {
        builder.add({position >> halve,
                     layout.slot(layout.parent[finer.line_of(other)]) + (other % finer.pitch >> halve),
                     weight[position] * rate});
      }
    }
  });
}

template <class Real>
void Multilevel<Real>::spread_from(std::size_t depth, const Values& coarse, Real factor, Values& fine) {
  const Layout& finer = hierarchy_.levels[depth - 1];
  const Layout& layout = hierarchy_.levels[depth];
  levels_[depth - 1].chain.for_each_line([&](int line, Real*) {
    kernels_.spread(finer.pitch, layout.is_halved, &coarse[layout.slot(layout.parent[line])], factor,
                    &fine[finer.slot(line)]);
  });
}

/// With a restart, one more state passes the restarts on.
template <class Real>
Chain Multilevel<Real>::coarsest_chain(double restart) const {
  const Level& level = levels_.back();
  const Layout& layout = level.chain.layout();
  const auto size = StateIndex(coarsest_slots_.size());
  Chain chain;
  for (const Slot slot : coarsest_slots_) {
    const int position = slot % layout.pitch;
    const auto add = [&](Slot to, Real rate) {
      if (rate > 0)
        chain.add(StateIndex(std::ranges::lower_bound(coarsest_slots_, to) - coarsest_slots_.begin()), rate);
    };
    const auto& [diagonals, loose] = level.chain.jumps_from(layout.line_of(slot));
    for (const auto& [rate, other] : diagonals) add(other + position, rate[position]);
    for (const auto& jump : loose) add(jump.other, jump.position == position ? jump.rate : 0);
    if (restart > 0) chain.add(size, restart);
    chain.end_row();
  }
  if (restart == 0) return chain;
  for (StateIndex i = 0; i < size; ++i) chain.add(i, level.source[coarsest_slots_[i]]);
  chain.end_row();
  return chain;
}

template <class Real>
void Multilevel<Real>::solve_coarsest_weights(double restart) {
  const auto size = StateIndex(coarsest_slots_.size());
  const std::vector<long double> law = Elimination(coarsest_chain(restart), {.root = size}, {}).law();
  for (StateIndex i = 0; i < size; ++i) levels_.back().weight[coarsest_slots_[i]] = Real(law[i] / (1 - law.back()));
}

template <class Real>
double Multilevel<Real>::improve_weights(double restart) {
  budget_.check_time();
  improve_weights(0, Real(restart));
  coarsest_.reset();
  const Level& merged = levels_[1];
  return sum_of(merged.b.size(), [source = merged.source.data(), factor = merged.b.data()](std::size_t i) {
    return source[i] * std::abs(factor[i] - 1) / (factor[i] + 1);
  });
}

template <class Real>
void Multilevel<Real>::improve_weights(std::size_t depth, Real restart) {
  if (depth + 1 == levels_.size()) return solve_coarsest_weights(restart);
  Level& level = levels_[depth];
  Level& coarse = levels_[depth + 1];
  const Layout& layout = coarse.chain.layout();
  for (const bool upward : {true, false}) level.chain.balance(upward, level.weight, level.source, restart);
  merge_into(depth + 1);
  Values& change = coarse.b = coarse.weight;
  for (int visit = 0; visit < layout.visits; ++visit) improve_weights(depth + 1, restart);
  coarse.chain.for_each_line([&](int line, Real*) {
    Real* ratio = &change[layout.slot(line)];
    kernels_.divide(layout.pitch, &coarse.weight[layout.slot(line)], ratio, ratio, nullptr);
    // The same overcorrection, of the logarithm.
    for (int k = 0; k < layout.side; ++k) ratio[k] *= std::sqrt(std::clamp<Real>(ratio[k], 0.25, 4));
  });
  spread_from(depth + 1, change, 0, level.weight);
  for (const bool upward : {true, false}) level.chain.balance(upward, level.weight, level.source, restart);
}

template <class Real>
Real Multilevel<Real>::solve_coarsest() {
  Level& level = levels_.back();
  Vector values(coarsest_slots_.size());
  std::ranges::transform(coarsest_slots_, values.begin(), [&](Slot slot) { return level.b[slot]; });
  const double gain = coarsest_->solve<double>(values);
  for (std::size_t i = 0; i < values.size(); ++i) level.e[coarsest_slots_[i]] = Real(values[i]);
  return Real(gain);
}

template <class Real>
void Multilevel<Real>::cycle(std::size_t depth, const Values& b, Values& e, Real& gain) {
  const Level& level = levels_[depth];
  Level& coarse = levels_[depth + 1];
  const Layout& finer = level.chain.layout();
  const Layout& layout = coarse.chain.layout();
  level.chain.relax(true, e, b, gain);
  coarse.chain.for_each_line([&](int line, Real* /*scratch*/) {
    thread_local Values residual;
    if (std::ssize(residual) < finer.pitch) residual.resize(finer.pitch);
    Real* sum = &coarse.b[layout.slot(line)];
    std::fill_n(sum, layout.pitch, 0);
    std::fill_n(&coarse.e[layout.slot(line)], layout.pitch, 0);
    for (const int member : layout.members[line]) {
      level.chain.prefetch(member + 2, {&e, &b, &level.weight});
      level.chain.residual(member, e, b.data(), gain, residual.data());
      kernels_.gather(finer.pitch, &level.weight[finer.slot(member)], residual.data(), sum,
                      layout.is_halved ? sum : nullptr);
    }
    kernels_.divide(layout.pitch, sum, &coarse.weight[layout.slot(line)], sum, nullptr);
  });
  Real coarse_gain = depth + 2 == levels_.size() ? solve_coarsest() : 0;
  for (int visit = 0; depth + 2 < levels_.size() && visit < layout.visits; ++visit)
    cycle(depth + 1, coarse.b, coarse.e, coarse_gain);
  spread_from(depth + 1, coarse.e, overcorrection, e);
  gain += coarse_gain;
  level.chain.relax(false, e, b, gain);
}

template <class Real>
std::optional<double> Multilevel<Real>::poisson(Vector& b, double reduction, bool must_answer) {
  if (!coarsest_) {
    for (std::size_t depth = 1; depth < levels_.size(); ++depth) merge_into(depth);
    const auto heaviest =
        std::ranges::max_element(coarsest_slots_, {}, [&](Slot slot) { return levels_.back().weight[slot]; });
    coarsest_.emplace(coarsest_chain(0),
                      Elimination::Options{StateIndex(heaviest - coarsest_slots_.begin()), coarsest_restart}, Budget());
  }
  const Level& finest = levels_[0];
  const Layout& layout = finest.chain.layout();
  const std::vector<Slot>& slot_of = hierarchy_.slot_of;
  const auto [mean, deviation] = mean_and_deviation(b);
  if (!std::isfinite(deviation)) return std::nullopt;
  const double unit = deviation > 0 ? deviation : 1;
  Values& residual = gcr_.residual;
  residual.resize(layout.slots());
  for_each_index(b.size(), [&, mean = mean](std::size_t i) { residual[slot_of[i]] = Real((b[i] - mean) / unit); });

  const auto propose = [&](Values& e, Values& image) {
    budget_.check_time();
    Real gain = 0;
    for_each_index(e.size(), [values = e.data()](std::size_t i) { values[i] = 0; });
    cycle(0, residual, e, gain);
    finest.chain.for_each_line([&](int line, Real* drift) {
      finest.chain.prefetch(line + 2, {&e, &finest.source});
      finest.chain.residual(line, e, nullptr, gain, drift);
      Real* out = &image[layout.slot(line)];
      const Real* source = &finest.source[layout.slot(line)];
#pragma omp simd
      for (int k = 0; k < layout.pitch; ++k) out[k] = Real(source[k] > 0) * -drift[k];
    });
    return gain;
  };
  double length = deviation > 0 ? std::sqrt(double(b.size())) : 0;
  const double enough = reduction * length;
  // Single precision starts another round only if the last left much to do.
  const double passable = sizeof(Real) == 4 ? std::max(enough, 0.1 * length) : enough;
  double gain = mean;
  Vector earlier;  // what the rounds before have found, which only doubles can hold
  for (int round = 1;; ++round) {
    const double before = std::exchange(length, gcr_.run(propose, enough, steps_in_a_round<Real>));
    const bool stalls = length > passable && (round == most_rounds || !(length < 0.8 * before));
    const bool may_answer = must_answer && length <= before;
    if (stalls && !may_answer) return std::nullopt;
    gain += unit * gcr_.extra();
    const bool is_last = length <= passable || stalls;
    Vector& sum = is_last ? b : earlier;
    const bool has_earlier = !earlier.empty();
    sum.resize(b.size());
    for_each_index(b.size(),
                   [&](std::size_t i) { sum[i] = (has_earlier ? earlier[i] : 0) + unit * gcr_.solution(slot_of[i]); });
    if (is_last) return gain;
  }
}

template class Multilevel<float>;
template class Multilevel<double>;

}  // namespace foster
