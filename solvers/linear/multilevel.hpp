#pragma once

#include <optional>
#include <vector>

#include "solvers/linear/elimination.hpp"
#include "solvers/linear/hierarchy.hpp"

namespace foster {

/// A chain at several resolutions, which gives an approximate inverse for Poisson's equation -Q e + gain = b.
///
/// A merged state jumps at the mean of its members' rates, weighted by how long the chain stays in each. Plain means
/// would misjudge how often a queue is empty, and so how fast everything that waits for it moves.
/// Source: Horton and Leutenegger's multilevel method for the weights; the inverse is an aggregation W-cycle.
class Multilevel {
 public:
  /// The chain has one closed class. `hierarchy` must outlive this. `weights` is a guess, or empty.
  Multilevel(const Chain& chain, const std::vector<Aggregation>& hierarchy, Vector weights);

  /// One cycle toward the stationary law of the chain that also restarts, in a uniformly random state, at the rate
  /// `restart`. Call it before propose().
  void improve_weights(double restart);
  Vector& weights() { return levels_[0].weight; }

  /// One cycle from zero. `e` has the gain as an extra last entry, and `image` is the left side at e.
  void propose(const Vector& b, Vector& e, Vector& image);

 private:
  struct Level {
    // Row i has its jumps to lower indices from start[2i] on, and those to higher ones from start[2i + 1] on.
    std::vector<std::uint32_t> start{0};
    std::vector<StateIndex> target;
    Vector rate, out, inverse_out;
    std::vector<std::uint32_t> coarse_entry;  // where each jump counts on the next level
    Vector source;                            // its share of the restarts
    Vector weight, share;                     // the latter within its merged state
    Vector from_below, from_above;
    Vector b, e, second_e, image;  // for the finer level's use

    StateIndex size() const { return StateIndex(start.size() / 2); }
    void add_row(StateIndex state, std::span<const StateIndex> targets, std::span<const double> rates);
    double flow(std::size_t half_row, const Vector& values) const;
    void sum_rates();
    void sweep_weights(double restart);
    Chain chain() const;
  };
  void link_levels(std::size_t depth);
  void merge_rates(std::size_t depth);
  void improve_weights(std::size_t depth, double restart);
  void propose(std::size_t depth, const Vector& b, Vector& e, Vector& image);
  void correct(std::size_t depth);
  bool is_visited_twice(std::size_t depth) const;

  const std::vector<Aggregation>& hierarchy_;
  std::vector<Level> levels_;
  std::optional<Elimination> coarsest_;
};

}  // namespace foster
