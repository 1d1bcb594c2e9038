#include "solvers/exact/box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/base/budget.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

/// A bounded variable with at most this many values is never truncated.
constexpr Int short_range = 32;
constexpr double first_box_states = 500;
constexpr Int least_side = 4;
constexpr int most_dimensions = 8;

/// How far a wall is from the start, and moving it.
struct Reach {
  const Variable& variable;
  Range& range;
  bool upper;

  Int get() const { return upper ? range.max - variable.start : variable.start - range.min; }
  bool is_wall() const { return upper ? range.max < variable.range.max : range.min > variable.range.min; }
  void extend_to(double distance) const {
    const Int wanted = std::max(get(), Int(std::min(std::ceil(distance), double(limits::magnitude))));
    (upper ? range.max : range.min) = variable.range.clip(variable.start + (upper ? wanted : -wanted));
  }
};

/// One step may multiply the number of states by about 8.
double largest_factor(const Model& model) {
  const auto dimensions = std::max<double>(1, long_count(model));
  return std::max(std::pow(8, 1 / dimensions), 1.5);
}

}  // namespace

bool is_long(const Variable& variable) { return !variable.range.is_bounded() || variable.range.size() > short_range; }

int long_count(const Model& model) { return int(std::ranges::count_if(model.state, is_long)); }

std::vector<Wall> all_walls(const Model& model) {
  std::vector<Wall> walls;
  for (int i = 0; i < model.state_size(); ++i) {
    for (const bool upper : {false, true}) walls.push_back({i, upper, infinity});
  }
  return walls;
}

Box all_values(const Model& model) {
  Box box;
  for (const Variable& variable : model.state) box.push_back(variable.range);
  return box;
}

Box first_box(const Model& model) {
  const int unbounded = model.unbounded_count();
  if (unbounded > most_dimensions)
    throw OutOfBudget(
        fmt::format("{} unbounded variables are too many for a box, which `simulate` does not need", unbounded));
  const auto dimensions = std::max<double>(1, long_count(model));
  const Int side = std::clamp(Int(std::pow(first_box_states, 1 / dimensions)), least_side, short_range);
  Box box;
  for (const Variable& variable : model.state) {
    const Range& range = variable.range;
    box.push_back(is_long(variable) ? Range{range.clip(variable.start - side), range.clip(variable.start + side)}
                                    : range);
  }
  return box;
}

Box box_with_sides(const Model& model, const std::vector<Int>& sides) {
  const std::vector<int> slots = model.x_slots();
  if (sides.size() != 1 && sides.size() != slots.size()) {
    throw InputError("a box for {} takes one side, or {}: one for each {}variable", model.name, slots.size(),
                     model.is_finite() ? "" : "unbounded ");
  }
  Box box = all_values(model);
  for (std::size_t k = 0; k < slots.size(); ++k) {
    const Int side = sides[sides.size() == 1 ? 0 : k];
    const Variable& variable = model.state[slots[k]];
    if (side < std::abs(variable.start) || side > limits::magnitude) {
      throw InputError("a side of {} does not fit {}, which starts at {}", side, variable.name, variable.start);
    }
    box[slots[k]] = {variable.range.clip(-side), variable.range.clip(side)};
  }
  return box;
}

Box grown_box(const Model& model, const Box& box, const std::vector<Wall>& walls, double target) {
  const auto erring =
      std::max<double>(1, double(std::ranges::count_if(walls, [](const Wall& wall) { return wall.error > 0; })));
  Box grown = box;
  for (const Wall& wall : walls) {
    const Reach reach{model.state[wall.variable], grown[wall.variable], wall.upper};
    const auto now = double(reach.get());
    const double excess = std::log(wall.error * erring / target);
    const double wanted = excess <= 0 && !wall.crowded ? now
                          : wall.decay > 0             ? now + 1.2 * excess / wall.decay
                                                       : infinity;
    reach.extend_to(
        std::clamp(wanted, 1.1 * now + 1, std::min(largest_factor(model), wall.is_wary ? 2 : infinity) * now + 1));
  }
  return grown;
}

bool grow_past(const Model& model, const Box& needed, Box& box) {
  bool grew = false;
  for (int i = 0; i < model.state_size(); ++i) {
    for (const bool upper : {false, true}) {
      Range far = needed[i];
      const Int distance = Reach{model.state[i], far, upper}.get();
      const Reach reach{model.state[i], box[i], upper};
      if (!reach.is_wall() || distance <= 0 || reach.get() >= distance + distance / 8 + 2) continue;
      reach.extend_to(std::min(1.125 * double(distance) + 2, largest_factor(model) * double(reach.get()) + 1));
      grew = true;
    }
  }
  return grew;
}

std::string describe_box(const Model& model, const Box& box) {
  std::vector<std::string> sides;
  for (const int i : model.x_slots()) {
    sides.push_back(box[i].min >= 0 ? std::to_string(box[i].max) : fmt::format("{}..{}", box[i].min, box[i].max));
  }
  return fmt::format("{}", fmt::join(sides, " x "));
}

}  // namespace foster
