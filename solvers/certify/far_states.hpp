#pragma once

#include <random>
#include <set>

#include <deque>
#include "lib/check/table.hpp"
#include "solvers/exact/stencil.hpp"

namespace foster {

/// States beyond a truncation at which to test an inequality: the exits themselves, the same pushed outward at every
/// scale, in random directions and along every face, a few steps on from those, and the states that only the tail of a
/// draw leads to. Only walls that some jump is seen to cross are pushed through. States where the model has a fault are
/// left out, since they may be unreachable.
class FarStates {
 public:
  /// Moves, each with the probability that it is made.
  using Blend = std::vector<std::pair<const Move*, double>>;

  /// The stencil must outlive this.
  FarStates(const Stencil& stencil, std::span<const Point> exits, std::uint64_t seed = 1);

  const std::vector<Point>& states() const { return states_; }
  /// Every state that one of them leads to.
  const std::set<Point>& landings() const { return landings_; }
  /// Whether something overflows far out, and what it does past there cannot be told from what it does before.
  bool is_blind() const { return is_blind_; }
  /// Blends such that whatever the actors do in a state is an average of them. None if the policy has a fault there.
  /// At the farthest states, rates that change slowly also come as they are much further out still.
  std::vector<Blend> blends(const Point& state, const Actors& actors);

 private:
  enum class Found : std::uint8_t { usable, unusable, overflow };

  Found look_at(const Point& state);
  void note_walls_before(const Point& state);
  bool add(const Point& state);
  void walk_from(Point state, int steps);
  void add_tail_landings();
  bool goes_on_alike(const Point& edge);
  void add_limits(const Point& state, std::vector<Blend>& blends);
  void push_outward(Point from);

  const Stencil& stencil_;
  const Model& model_;
  Moves moves_;
  std::mt19937_64 random_;
  std::vector<const Move*> allowed_;
  std::vector<Point> states_, next_;
  std::vector<Point> in_box_;  // landings that the box holds and the truncation does not
  std::set<Point> seen_, landings_;
  std::deque<Move> limits_;
  bool is_blind_ = false;
  std::vector<Int> strides_;      // of each variable: every change seen is a multiple
  std::vector<bool> is_crossed_;  // for each of all_walls()
};

}  // namespace foster
