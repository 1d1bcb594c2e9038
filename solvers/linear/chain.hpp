#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/model/state_space.hpp"

namespace foster {

using Vector = std::vector<double>;

/// Loops over fewer states stay on one thread: on a busy machine, waiting for a second costs more than it saves.
inline constexpr int parallel_size = 300'000;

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

/// The closed communicating classes, found on the graph alone, so that no rare jump is lost to rounding.
struct Classes {
  static constexpr std::int32_t transient = -1;
  std::vector<std::int32_t> of;     // for each state
  std::vector<StateIndex> members;  // one state of each class
  int count() const { return int(members.size()); }
};
Classes closed_classes(const Chain& chain);

}  // namespace foster
