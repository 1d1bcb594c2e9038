#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lib/model/state_space.hpp"

namespace foster {

using Vector = std::vector<double>;

/// The generator Q of a finite Markov chain, by rows and without its diagonal. For a chain in slots, Q = P - I.
struct Chain {
  std::vector<std::int64_t> row_start{0};
  std::vector<StateIndex> target;  // never the row's own state; may repeat within a row
  Vector rate;                     // positive

  StateIndex size() const { return StateIndex(row_start.size() - 1); }
  void add(StateIndex to, double weight) {
    target.push_back(to);
    rate.push_back(weight);
  }
  void end_row() { row_start.push_back(std::int64_t(target.size())); }

  /// Calls visit(target, rate) for each jump from a state.
  template <class Visit>
  void for_each_jump(StateIndex from, Visit visit) const {
    for (std::int64_t k = row_start[from]; k < row_start[from + 1]; ++k) visit(target[k], rate[k]);
  }
  double out_rate(StateIndex from) const {
    double total = 0;
    for_each_jump(from, [&](StateIndex, double weight) { total += weight; });
    return total;
  }
  /// (Q f)(from).
  double drift(std::span<const double> f, StateIndex from) const {
    double total = 0;
    for_each_jump(from, [&](StateIndex to, double weight) { total += weight * (f[to] - f[from]); });
    return total;
  }
};

/// Jumps from neighbouring states: the k-th from `first` on goes to target + k * stride at the k-th rate, which may be
/// 0.
struct Jumps {
  StateIndex first = 0;
  std::span<const double> rates;
  StateIndex target = 0;
  int stride = 0;
  bool is_regular = false;  // whether the stride is 1, and other states of the line are likely to jump alike
};

/// A chain that is not stored.
struct ChainRows {
  using Take = std::function<void(const Jumps&)>;

  StateIndex size = 0;
  /// Gives the jumps from the states `first` to `end`, which are whole lines. Several threads may call it at once.
  std::function<void(StateIndex first, StateIndex end, const Take&)> visit;

  /// The chain must outlive the result.
  static ChainRows of(const Chain& chain);
  Chain assembled() const;
};

/// The closed communicating classes, found on the graph alone, so that no rare jump is lost to rounding.
struct Classes {
  static constexpr std::int32_t transient = -1;
  std::vector<std::int32_t> of;     // for each state
  std::vector<StateIndex> members;  // one state of each class
  int count() const { return int(members.size()); }
};
Classes closed_classes(const Chain& chain);

/// For each state, whether `start` leads to it.
std::vector<bool> reached_from(const Chain& chain, StateIndex start);

}  // namespace foster
