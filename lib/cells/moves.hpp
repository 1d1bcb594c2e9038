#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "lib/base/budget.hpp"
#include "lib/cells/cell_tree.hpp"
#include "lib/cells/expansion.hpp"
#include "lib/model/fault.hpp"

namespace foster {

/// An affine map of the lattice: where one outcome takes the state.
class Jump {
 public:
  explicit Jump(SymbolicState map);

  const SymbolicState& map() const { return map_; }
  /// Whether it only adds offset().
  bool is_shift() const { return mixed_.empty(); }
  const Point& offset() const { return offset_; }
  /// A coordinate too large to hold comes out as limits::magnitude.
  void apply(std::span<const Int> from, std::span<Int> to) const;
  /// The change in coordinate `of` of the image for a unit step in coordinate `along`.
  Int slope(int of, int along) const;

 private:
  SymbolicState map_;
  Point offset_;
  std::vector<std::pair<int, LinearForm>> mixed_;  // the coordinates that are more than themselves plus the offset
};

/// One action on one cell, as a row of the generator: r = cost + sum of weight * (h(jump(s)) - h(s)).
struct Move {
  struct Transition {
    const Jump* jump = nullptr;  // equal maps share one Jump; never the identity
    Formula weight;              // positive on the whole cell, unless signed
    bool is_signed = false;      // as an Expansion::Branch may be
    std::size_t hash() const { return mix_hash(std::size_t(jump), weight.hash()); }
    friend bool operator==(const Transition&, const Transition&) = default;
  };
  bool allowed = false;
  Formula cost;
  std::vector<Transition> transitions;

  std::size_t hash() const { return mix_hash(cost.hash(), Hash()(transitions)); }
  friend bool operator==(const Move&, const Move&) = default;
};

/// The moves of a model, each worked out once for its cell. Not thread-safe.
class Moves {
 public:
  Moves(const Model& model, Budget budget, Arithmetic arithmetic, Expander::Detail detail = Expander::Detail::outcomes);

  /// The move on the cell that `oracle` picks. Throws Fault if the model misbehaves there.
  template <class Choose>
  const Move& find(int action, const Choose& oracle) {
    return trees_[action].find(oracle, *model_, &landmarks_, [&](Probe& probe) { return work_out(probe, action); });
  }

  /// For each action, its move under one joint observation on the cell that `oracle` picks, or null if it is not
  /// allowed. Throws Fault if none is.
  template <class Choose>
  void find_allowed(const Choose& oracle, std::span<const Int> observation, std::vector<const Move*>& moves) {
    pulse(int(trees_.size()));
    moves.clear();
    for (int action = 0; action < int(trees_.size()); ++action) {
      const Move& move = find(action, Observing<Choose>{oracle, observation, model_->state_size()});
      moves.push_back(move.allowed ? &move : nullptr);
    }
    if (std::ranges::count(moves, nullptr) == std::ssize(moves)) throw Fault::no_action(*model_);
  }

  const Model& model() const { return *model_; }
  const Budget& budget() const { return budget_; }
  /// Of the cells visited so far.
  const Landmarks& landmarks() const { return landmarks_; }
  std::vector<const FiniteLaw*> rounded_laws() const { return expander_.rounded_laws(); }
  const Expander::OpenLaws& open_laws() const { return expander_.open_laws(); }
  /// Roughly the memory that the cells hold.
  double bytes() const { return bytes_; }

 private:
  Move work_out(Probe& probe, int action);
  const Jump* intern(const SymbolicState& map);

  const Model* model_;
  Budget budget_;
  Expander::Detail detail_;
  Expander expander_;
  Landmarks landmarks_;
  std::vector<CellTree<Move>> trees_;
  std::unordered_map<SymbolicState, Jump, Hash> jumps_;
  double bytes_ = 0;
};

}  // namespace foster
