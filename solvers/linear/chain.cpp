#include "solvers/linear/chain.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace foster {

ChainRows ChainRows::of(const Chain& chain) {
  return {chain.size(), [&chain](StateIndex first, StateIndex end, const Take& take) {
            for (StateIndex from = first; from < end; ++from)
              chain.for_each_jump(from, [&](StateIndex to, double rate) { take({from, {&rate, 1}, to}); });
          }};
}

Chain ChainRows::assembled() const {
  const auto for_each_jump = [this](auto work) {
    visit(0, size, [&](const Jumps& jumps) {
      for (StateIndex k = 0; k < std::ssize(jumps.rates); ++k) {
        const StateIndex to = jumps.target + k * jumps.stride;
        if (jumps.rates[k] > 0 && to != jumps.first + k) work(jumps.first + k, to, jumps.rates[k]);
      }
    });
  };
  // Entry i + 1 starts where row i does, and ends where it ends.
  Chain chain{std::vector<std::int64_t>(size + 2)};
  for_each_jump([&](StateIndex from, StateIndex, double) { ++chain.row_start[from + 2]; });
  std::partial_sum(chain.row_start.begin(), chain.row_start.end(), chain.row_start.begin());
  chain.target.resize(chain.row_start.back());
  chain.rate.resize(chain.row_start.back());
  for_each_jump([&](StateIndex from, StateIndex to, double rate) {
    const std::int64_t entry = chain.row_start[from + 1]++;
    chain.target[entry] = to;
    chain.rate[entry] = rate;
  });
  chain.row_start.pop_back();
  return chain;
}

// Tarjan's algorithm, with its own stack.
Classes closed_classes(const Chain& chain) {
  constexpr StateIndex unseen = 0;
  constexpr StateIndex finished = std::numeric_limits<StateIndex>::max();
  struct Frame {
    std::int64_t next_jump;
    StateIndex state, order;
    bool leaks;  // whether a jump from its subtree reaches a finished component
  };
  Classes classes{std::vector<std::int32_t>(chain.size(), Classes::transient)};
  std::vector<StateIndex> low(chain.size(), unseen);
  std::vector<StateIndex> open;
  std::vector<Frame> path;
  StateIndex seen = 0;
  const auto enter = [&](StateIndex state) {
    low[state] = ++seen;
    open.push_back(state);
    path.push_back({chain.row_start[state], state, seen, false});
  };
  for (StateIndex root = 0; root < chain.size(); ++root) {
    if (low[root] == unseen) enter(root);
    while (!path.empty()) {
      Frame& frame = path.back();
      if (frame.next_jump < chain.row_start[frame.state + 1]) {
        const StateIndex to = chain.target[frame.next_jump];
        if (low[to] == unseen) {
          enter(to);
          continue;
        }
        frame.leaks |= low[to] == finished;
        low[frame.state] = std::min(low[frame.state], low[to]);
        ++frame.next_jump;
        continue;
      }
      const Frame done = frame;
      path.pop_back();
      if (low[done.state] < done.order) {
        path.back().leaks |= done.leaks;
        continue;
      }
      for (StateIndex member = no_state; member != done.state; open.pop_back()) {
        member = open.back();
        low[member] = finished;
        if (!done.leaks) classes.of[member] = classes.count();
      }
      if (!done.leaks) classes.members.push_back(done.state);
    }
  }
  return classes;
}

std::vector<bool> reached_from(const Chain& chain, StateIndex start) {
  std::vector<bool> seen(chain.size());
  seen[start] = true;
  for (std::vector<StateIndex> open{start}; !open.empty();) {
    const StateIndex state = open.back();
    open.pop_back();
    chain.for_each_jump(state, [&](StateIndex to, double) {
      if (!seen[to]) open.push_back(to);
      seen[to] = true;
    });
  }
  return seen;
}

}  // namespace foster
