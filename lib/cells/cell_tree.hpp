#pragma once

#include <array>
#include <deque>
#include <functional>
#include <vector>

#include "lib/cells/oracles.hpp"

namespace foster {

/// Remembers a function of the situation that is computed through a Probe, once for each cell. The tests that the
/// computation asks form a tree, which grows only where it is visited. Not thread-safe.
template <class Leaf>
class CellTree {
 public:
  explicit CellTree(Arithmetic arithmetic = Arithmetic::rounded) : arithmetic_(arithmetic) {}

  /// The leaf on the side that `oracle` picks at each test. On a first visit it is compute(probe), for a probe
  /// of all the model's situations. Leaves never move.
  template <class Choose, class Compute>
  const Leaf& find(const Choose& oracle, const Model& model, Landmarks* landmarks, const Compute& compute) {
    int link = root_;
    while (link >= 0) link = forks_[link].next[oracle(forks_[link].test) ? 1 : 0];
    if (link != unvisited) return leaves_[~link - 1];

    std::vector<Side> path;
    const auto recording = [&](const Test& test) {
      path.push_back({test, oracle(test)});
      return path.back().holds;
    };
    Probe probe(Region(model), recording, landmarks, arithmetic_);
    leaves_.push_back(compute(probe));
    graft(path);
    return leaves_.back();
  }

 private:
  /// A link is a fork's index, `unvisited`, or the complement of one more than a leaf's index.
  static constexpr int unvisited = -1;
  struct Fork {
    Test test;
    std::array<int, 2> next{unvisited, unvisited};
  };

  void graft(std::vector<Side>& path) {
    forks_.reserve(std::bit_ceil(forks_.size() + path.size()));
    int* link = &root_;
    for (Side& side : path) {
      if (*link == unvisited) {
        *link = int(forks_.size());
        forks_.push_back({std::move(side.test)});
      }
      link = &forks_[*link].next[side.holds ? 1 : 0];
    }
    *link = ~int(leaves_.size());
  }

  Arithmetic arithmetic_;
  int root_ = unvisited;
  std::vector<Fork> forks_;
  std::deque<Leaf> leaves_;
};

}  // namespace foster
