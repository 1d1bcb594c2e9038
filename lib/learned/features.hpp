#pragma once

#include <span>
#include <vector>

#include "lib/model/model.hpp"

namespace foster {

/// Two sets of numbers for a situation, of which the linear critic's functions are polynomials. Few are nonzero at
/// once, so they are listed sparsely, in order. Each set starts with the constant 1.
class Features {
 public:
  struct Entry {
    int index = 0;
    double value = 0;
  };
  using List = std::vector<Entry>;

  /// Throws InputError if the model has too many variables.
  explicit Features(const Model& model);

  /// Where the state is: the positive and negative parts of x, and an indicator for each value of another variable.
  int position_count() const { return int(parts_.size()) + mode_flags_; }
  int first_part() const { return mode_flags_; }  // of x, among them
  void position(std::span<const Int> state, List& out) const;

  /// What guards and rates usually read: the products of an indicator of the state and one of an observation, and the
  /// parts of x. The indicators of x tell apart only the values nearest 0.
  int context_count() const { return state_flags_ * observed_flags_ + int(parts_.size()); }
  void context(std::span<const Int> situation, List& out) const;

  /// Adds to each action's `out` a bilinear form. `weights` has an entry for each position, context and action, in that
  /// order.
  void combine(std::span<const double> weights, std::span<const Int> situation, std::span<double> out) const;

 private:
  /// An indicator for each of the first few values above the least.
  struct Flags {
    int slot = 0, first = 0;
    Range range;
  };
  struct Part {
    int slot = 0, sign = 1;
  };
  static void add_flags(std::vector<Flags>& flags, int& count, int slot, Range range);
  static void list(const std::vector<Flags>& flags, std::span<const Int> situation, List& out);
  void add_parts(std::span<const Int> state, int first, List& out) const;

  std::vector<Part> parts_;
  std::vector<Flags> of_modes_, of_state_, of_observations_;
  int mode_flags_ = 1, state_flags_ = 1, observed_flags_ = 1;
};

}  // namespace foster
