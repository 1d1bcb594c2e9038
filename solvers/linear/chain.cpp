#include "solvers/linear/chain.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace foster {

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

}  // namespace foster
