#include "lib/learned/features.hpp"

#include <algorithm>

namespace foster {
namespace {

constexpr Int most_values = 12;
constexpr int most_positions = 48;
constexpr int most_contexts = 600;

}  // namespace

Features::Features(const Model& model) {
  const std::vector<int> x_slots = model.x_slots();
  for (int slot = 0; slot < model.state_size(); ++slot) {
    const Range& range = model.state[slot].range;
    if (std::ranges::count(x_slots, slot) == 0) {
      add_flags(of_modes_, mode_flags_, slot, range);
      add_flags(of_state_, state_flags_, slot, range);
      continue;
    }
    if (range.max > 0) parts_.push_back({slot, 1});
    if (range.min < 0) parts_.push_back({slot, -1});
    add_flags(of_state_, state_flags_, slot, {range.clip(range.clip(0) - 2), range.clip(range.clip(0) + 2)});
  }
  for (int slot = model.state_size(); slot < model.situation_size(); ++slot)
    add_flags(of_observations_, observed_flags_, slot, model.variable(slot).range);
  if (position_count() > most_positions || double(state_flags_) * observed_flags_ > most_contexts)
    throw InputError("{} has too many variables for the linear critic; the neural one takes any number", model.name);
}

void Features::add_flags(std::vector<Flags>& flags, int& count, int slot, Range range) {
  range.max = std::min(range.max, range.min + most_values);
  flags.push_back({slot, count, range});
  count += int(range.max - range.min);
}

void Features::list(const std::vector<Flags>& flags, std::span<const Int> situation, List& out) {
  out.assign(1, {0, 1});
  for (const auto& [slot, first, range] : flags) {
    const Int above = range.clip(situation[slot]) - range.min;
    if (above > 0) out.push_back({first + int(above) - 1, 1});
  }
}

void Features::add_parts(std::span<const Int> state, int first, List& out) const {
  for (int k = 0; k < std::ssize(parts_); ++k) {
    if (const Int size = parts_[k].sign * state[parts_[k].slot]; size > 0) out.push_back({first + k, double(size)});
  }
}

void Features::position(std::span<const Int> state, List& out) const {
  list(of_modes_, state, out);
  add_parts(state, mode_flags_, out);
}

void Features::context(std::span<const Int> situation, List& out) const {
  thread_local List own;
  thread_local List observed;
  list(of_state_, situation, own);
  list(of_observations_, situation, observed);
  out.clear();
  for (const Entry& flag : own) {
    for (const Entry& seen : observed) out.push_back({flag.index * observed_flags_ + seen.index, 1});
  }
  add_parts(situation, state_flags_ * observed_flags_, out);
}

void Features::combine(std::span<const double> weights, std::span<const Int> situation, std::span<double> out) const {
  thread_local List where;
  thread_local List read;
  position(situation, where);
  context(situation, read);
  for (const auto& [i, y] : where) {
    for (const auto& [p, z] : read) {
      const double* row = &weights[(std::size_t(i) * context_count() + p) * out.size()];
      for (std::size_t a = 0; a < out.size(); ++a) out[a] += y * z * row[a];
    }
  }
}

}  // namespace foster
