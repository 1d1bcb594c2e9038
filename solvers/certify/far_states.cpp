#include "solvers/certify/far_states.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/cells/oracles.hpp"
#include "lib/model/draw_reach.hpp"
#include "solvers/exact/control.hpp"

namespace foster {
namespace {

constexpr std::size_t most_exits = 600;
constexpr int rays = 500;
constexpr int steps_on = 3;
/// Past this, differences of a polynomial are lost to rounding.
constexpr double horizon = 1e11;

}  // namespace

FarStates::FarStates(const Stencil& stencil, std::span<const Point> exits)
    : stencil_(stencil),
      model_(stencil.model()),
      moves_(model_, stencil.patterns().budget(), Arithmetic::rounded),
      strides_(model_.state_size()),
      is_crossed_(2 * strides_.size()),
      farthest_(horizon) {
  const Box& box = stencil.space().box();
  std::vector<Point> origins(exits.begin(), exits.end());
  if (!stencil.patterns().rounded_laws().empty()) {
    // The tail of a draw may cross any wall, from any state.
    is_crossed_.assign(is_crossed_.size(), true);
    std::ranges::fill(strides_, 1);
    for (int k = 0; k < rays / 4; ++k) origins.push_back(stencil.space().point(StateIndex(random_() % stencil.size())));
  }
  // A law that reads the state has ever more values to add up.
  if (may_have_open_laws(model_)) farthest_ = 10 * double(std::ranges::max(box, {}, &Range::size).size());
  if (origins.empty()) return;

  std::ranges::shuffle(origins, random_);
  for (std::size_t k = 0; k < std::min(origins.size(), most_exits); ++k) add(origins[k]);
  for (const Point& origin : origins) {
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (!box[i].contains(origin[i])) is_crossed_[2 * i + (origin[i] > box[i].max ? 1 : 0)] = true;
    }
  }
  for (int k = 0; k < (farthest_ < horizon ? rays / 10 : rays); ++k) push_outward(origins[k % origins.size()]);
}

/// Leaves the states that it leads to in next_.
FarStates::Found FarStates::look_at(const Point& state) try {
  next_.clear();
  bool is_finite = true;
  for (const Point& observation : stencil_.patterns().observations()) {
    moves_.find_allowed(AtPoint{state}, observation, allowed_);
    std::erase(allowed_, nullptr);
    for (const Move* move : allowed_) {
      is_finite &= std::abs(move->cost.at(state)) < 1e200;
      for (const Move::Transition& transition : move->transitions) {
        is_finite &= transition.weight.at(state) < 1e200;
        transition.jump->apply(state, next_.emplace_back(state.size()));
      }
    }
  }
  return is_finite ? Found::usable : Found::overflow;
} catch (const Fault&) {
  return Found::unusable;
} catch (const ArithmeticError&) {
  return Found::overflow;
}

void FarStates::add(const Point& first) {
  const Box& box = stencil_.space().box();
  Point state = first;
  for (int step = 0; step < steps_on; ++step) {
    if (stencil_.space().find(state) != no_state || !seen_.insert(state).second || look_at(state) != Found::usable)
      return;
    states_.push_back(state);
    for (const Point& landing : next_) {
      landings_.insert(landing);
      for (std::size_t i = 0; i < box.size(); ++i) {
        strides_[i] = std::gcd(strides_[i], landing[i] - state[i]);
        if (!box[i].contains(landing[i])) is_crossed_[2 * i + (landing[i] > box[i].max ? 1 : 0)] = true;
      }
    }
    if (next_.empty()) return;
    state = next_[random_() % next_.size()];
  }
}

void FarStates::push_outward(Point from) {
  std::uniform_real_distribution<double> uniform;
  // Each variable stays, goes to the face at 0, or moves at a speed of the same order as the others, or at one of any order.
  std::vector<double> direction(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) {
    const bool upper = is_crossed_[2 * i + 1] && (!is_crossed_[2 * i] || random_() % 2 == 0);
    const double kind = uniform(random_);
    if (!upper && !is_crossed_[2 * i]) continue;
    if (kind < 0.4 && from.size() > 1) {
      const Int corner = model_.state[i].range.clip(0);
      if (kind < 0.25) from[i] = corner + (from[i] - corner) % std::max<Int>(strides_[i], 1);
      continue;
    }
    direction[i] = (upper ? 1 : -1) * (kind < 0.85 ? uniform(random_) : std::pow(farthest_, -uniform(random_)));
  }
  const auto at = [&](double distance) {
    Point state = from;
    for (std::size_t i = 0; i < from.size(); ++i) {
      const Int stride = std::max<Int>(strides_[i], 1);
      state[i] = model_.state[i].range.clip(from[i] + Int(direction[i] * distance / double(stride)) * stride);
    }
    return state;
  };
  // One near the truncation, and one at any scale.
  const double near = 30 * double(std::ranges::max(stencil_.space().box(), {}, &Range::size).size());
  for (const double reach : {std::min(near, farthest_), farthest_}) {
    double distance = std::pow(reach, uniform(random_));
    if (look_at(at(distance)) == Found::overflow) {
      // Whatever overflows is tested just short of that.
      double safe = 0;
      while (distance - safe > 1) {
        const double middle = (safe + distance) / 2;
        (look_at(at(middle)) == Found::usable ? safe : distance) = middle;
      }
      distance = safe;
    }
    add(at(distance));
  }
}

std::vector<FarStates::Blend> FarStates::blends(const Point& state, const Actors& actors) try {
  const Patterns& patterns = stencil_.patterns();
  Policy* policy = actors.threshold != nullptr ? actors.threshold->fallback().get() : actors.policy;
  const double free = actors.threshold != nullptr ? actors.threshold->inner_share(state) : policy != nullptr ? 0 : 1;
  Vector probabilities;
  if (policy != nullptr) action_probabilities(patterns, *policy, state, probabilities);
  Blend fixed;
  std::vector<const Move*> choices;
  for (std::size_t o = 0; o < patterns.observations().size(); ++o) {
    moves_.find_allowed(AtPoint{state}, patterns.observations()[o], allowed_);
    for (std::size_t action = 0; action < allowed_.size(); ++action) {
      const Move* move = allowed_[action];
      if (move == nullptr) continue;
      if (std::ranges::count(choices, move) == 0) choices.push_back(move);
      const double share = policy == nullptr ? 0 : (1 - free) * probabilities[o * allowed_.size() + action];
      if (share > 0) fixed.emplace_back(move, share * patterns.observation_probabilities()[o]);
    }
  }
  if (free == 0) return {fixed};
  std::vector<Blend> all(choices.size(), fixed);
  for (std::size_t k = 0; k < all.size(); ++k) all[k].emplace_back(choices[k], free);
  return all;
} catch (const InputError&) {
  return {};
} catch (const ArithmeticError&) {
  return {};
}

}  // namespace foster
