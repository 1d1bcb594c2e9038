#include "lib/policy/features.hpp"

#include <algorithm>

namespace foster {
namespace {

constexpr Int most_values = 12;
constexpr int most_features = 1500;

}  // namespace

Features::Features(const Model& model) : x_slots_(model.x_slots()), linear_(1 + int(x_slots_.size())) {
  for (int slot = 0; slot < model.state_size(); ++slot) {
    const Range& range = model.state[slot].range;
    const bool is_x = std::ranges::count(x_slots_, slot) > 0;
    state_flags_ =
        add_flags(of_state_, state_flags_, slot, is_x ? Range{range.clip(-1), range.clip(range.clip(0) + 1)} : range);
  }
  for (int slot = model.state_size(); slot < model.situation_size(); ++slot)
    observed_flags_ = add_flags(of_observations_, observed_flags_, slot, model.variable(slot).range);
  if (double(state_flags_) * observed_flags_ * linear_ > most_features || value_count() > most_features)
    throw InputError("{} has too many variables for polynomial features, of which there may be {}", model.name,
                     most_features);
}

int Features::add_flags(std::vector<Flags>& flags, int count, int slot, Range range) {
  range.max = std::min(range.max, range.min + most_values);
  flags.push_back({slot, count, range});
  return count + int(range.max - range.min);
}

void Features::list(const std::vector<Flags>& flags, std::span<const Int> situation, std::vector<int>& out) {
  out.assign(1, 0);
  for (const auto& [slot, first, range] : flags) {
    const Int above = range.clip(situation[slot]) - range.min;
    if (above > 0) out.push_back(first + int(above) - 1);
  }
}

void Features::add_linear(std::span<const Int> state, int block, List& out) const {
  out.push_back({block * linear_, 1});
  for (int i = 1; i < linear_; ++i) {
    if (const Int x = state[x_slots_[i - 1]]; x != 0) out.push_back({block * linear_ + i, double(x)});
  }
}

void Features::of_value(std::span<const Int> state, List& out) const {
  thread_local std::vector<int> flags;
  list(of_state_, state, flags);
  out.clear();
  for (const int flag : flags) add_linear(state, flag, out);
  int index = state_flags_ * linear_;
  for (std::size_t i = 0; i < x_slots_.size(); index += int(++i)) {
    for (std::size_t j = 0; j <= i && state[x_slots_[i]] != 0; ++j) {
      const double product = double(state[x_slots_[i]]) * double(state[x_slots_[j]]);
      if (product != 0) out.push_back({index + int(j), product});
    }
  }
}

void Features::of_action(std::span<const Int> situation, List& out) const {
  thread_local std::vector<int> flags;
  thread_local std::vector<int> observed;
  list(of_state_, situation, flags);
  list(of_observations_, situation, observed);
  out.clear();
  for (const int flag : flags) {
    for (const int seen : observed) add_linear(situation, flag * observed_flags_ + seen, out);
  }
}

}  // namespace foster
