#pragma once

#include <span>
#include <vector>

#include "lib/model/model.hpp"

namespace foster {

/// Polynomials in x, and in the indicators that guards usually test: which x_i are not 0, and the value of each other
/// variable. Few are nonzero at once, so they are listed sparsely.
class Features {
 public:
  struct Entry {
    int index = 0;
    double value = 0;
  };
  using List = std::vector<Entry>;

  /// Throws InputError if the model has too many variables.
  explicit Features(const Model& model);

  /// For V, of the state: (1, indicators) times (1, x), and then each x_i x_j.
  int value_count() const { return state_flags_ * linear_ + (linear_ - 1) * linear_ / 2; }
  void of_value(std::span<const Int> state, List& out) const;

  /// For Q less V, of a situation: (1, indicators of the state) times (1, those of the observations) times (1, x).
  int action_count() const { return state_flags_ * observed_flags_ * linear_; }
  void of_action(std::span<const Int> situation, List& out) const;

 private:
  /// An indicator for each of the first few values above the least.
  struct Flags {
    int slot = 0, first = 0;
    Range range;
  };
  static int add_flags(std::vector<Flags>& flags, int count, int slot, Range range);
  static void list(const std::vector<Flags>& flags, std::span<const Int> situation, std::vector<int>& out);
  void add_linear(std::span<const Int> state, int block, List& out) const;

  std::vector<int> x_slots_;
  std::vector<Flags> of_state_, of_observations_;
  int linear_, state_flags_ = 1, observed_flags_ = 1;  // each with the constant
};

}  // namespace foster
