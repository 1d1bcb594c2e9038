#include "solvers/certify/far_states.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/cells/oracles.hpp"
#include "solvers/exact/control.hpp"

namespace foster {
namespace {

constexpr std::size_t most_exits = 400;
constexpr std::size_t most_in_box = 3000;
constexpr int rays = 300;
/// Past this, differences of a polynomial are lost to rounding.
constexpr double horizon = 1e11;

}  // namespace

FarStates::FarStates(const Stencil& stencil, std::span<const Point> exits, std::uint64_t seed)
    : stencil_(stencil),
      model_(stencil.model()),
      moves_(model_, stencil.patterns().budget(), Arithmetic::rounded, Expander::Detail::sketch),
      random_(seed),
      strides_(model_.state_size()),
      is_crossed_(2 * strides_.size()) {
  const Box& box = stencil.space().box();
  std::vector<Point> origins(exits.begin(), exits.end());
  if (!stencil.patterns().rounded_laws().empty()) {
    // The tail of a draw may cross any wall, from any state.
    for (std::size_t i = 0; i < box.size(); ++i) {
      is_crossed_[2 * i] = box[i].min > model_.state[i].range.min;
      is_crossed_[2 * i + 1] = box[i].max < model_.state[i].range.max;
    }
    std::ranges::fill(strides_, 1);
    for (int k = 0; k < rays / 4; ++k) origins.push_back(stencil.space().point(StateIndex(random_() % stencil.size())));
    add_tail_landings();
    origins.insert(origins.end(), states_.begin(), states_.end());
  }
  if (origins.empty()) return;

  std::ranges::shuffle(origins, random_);
  for (std::size_t k = 0; k < std::min(origins.size(), most_exits); ++k) walk_from(origins[k], 2);
  for (const Point& origin : origins) note_walls_before(origin);
  for (int k = 0; k < rays; ++k)
    push_outward(k % 2 == 0 || states_.empty() ? origins[k / 2 % origins.size()] : states_[random_() % states_.size()]);
  // A phase that is entered only from outside may never be left, which only all of its near states would show.
  for (std::size_t k = 0; k < std::min(in_box_.size(), most_in_box); ++k) add(Point(in_box_[k]));
}

/// Leaves the states that it leads to in next_.
FarStates::Found FarStates::look_at(const Point& state) try {
  next_.clear();
  bool is_finite = true;
  for (const Point& observation : stencil_.patterns().observations()) {
    moves_.find_allowed(AtPoint{state}, observation, allowed_);
    std::erase(allowed_, nullptr);
    for (const Move* move : allowed_) {
      is_finite &= std::abs(move->cost.at(state)) < 1e80;
      for (const Move::Transition& transition : move->transitions) {
        is_finite &= transition.weight.at(state) < 1e80;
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

void FarStates::note_walls_before(const Point& state) {
  const Box& box = stencil_.space().box();
  for (std::size_t i = 0; i < box.size(); ++i) {
    if (!box[i].contains(state[i])) is_crossed_[2 * i + (state[i] > box[i].max ? 1 : 0)] = true;
  }
}

bool FarStates::add(const Point& state) {
  const StateSpace& space = stencil_.space();
  if (space.find(state) != no_state || look_at(state) != Found::usable) return false;
  if (!seen_.insert(state).second) return true;
  states_.push_back(state);
  for (const Point& landing : next_) {
    if (landings_.insert(landing).second && space.lines().contains(landing) && space.find(landing) == no_state)
      in_box_.push_back(landing);
    for (std::size_t i = 0; i < state.size(); ++i) strides_[i] = std::gcd(strides_[i], landing[i] - state[i]);
    note_walls_before(landing);
  }
  return true;
}

void FarStates::walk_from(Point state, int steps) {
  for (; steps > 0 && add(state) && !next_.empty(); --steps) state = next_[random_() % next_.size()];
}

void FarStates::add_tail_landings() {
  constexpr int trials = 600;
  Moves given(model_, moves_.budget(), Arithmetic::rounded, Expander::Detail::given_draws);
  const std::vector<Point>& observations = stencil_.patterns().observations();
  const std::size_t slots = Region(model_).box().size();
  Point landing(model_.state_size());
  for (int trial = 0; trial < trials; ++trial) {
    Point point = stencil_.space().point(StateIndex(random_() % stencil_.size()));
    std::ranges::copy(observations[random_() % observations.size()], std::back_inserter(point));
    while (point.size() < slots) point.push_back(Int(std::pow(1e4, std::uniform_real_distribution()(random_))) - 1);
    try {
      for (const Move::Transition& transition :
           given.find(int(random_() % model_.action_count()), AtPoint{point}).transitions) {
        transition.jump->apply(point, landing);
        add(landing);
      }
    } catch (const Fault&) {
      continue;
    } catch (const OutOfBudget&) {
      moves_.budget().check_time();
    }
  }
}

/// Whether the cost grows no faster than geometrically on the way out to an edge, and the rates far past it, where it
/// overflows, pull inward at least as hard.
bool FarStates::goes_on_alike(const Point& edge) try {
  std::array<Point, 3> before{edge, edge, edge};
  Point past = edge;
  for (std::size_t i = 0; i < edge.size(); ++i) {
    const Int step = (edge[i] - stencil_.space().box()[i].clip(edge[i])) / 4;
    before[0][i] -= 2 * step;
    before[1][i] -= step;
    past[i] = model_.state[i].range.clip(edge[i] + Int(std::clamp(1e6 * double(step), -horizon, horizon)));
  }
  const std::vector<int> x_slots = model_.x_slots();
  const auto at = [&](int action, Point state) {
    std::ranges::copy(stencil_.patterns().observations()[0], std::back_inserter(state));
    return &moves_.find(action, AtPoint{state});
  };
  Point landing = past;
  for (int action = 0; action < model_.action_count(); ++action) {
    const auto size = [&](int k) { return std::log(1e-300 + std::abs(at(action, before[k])->cost.at(before[k]))); };
    if (size(2) > 100 && size(2) - size(1) > 1.002 * (size(1) - size(0))) return false;
    const std::vector<Move::Transition>& near = at(action, before[2])->transitions;
    for (const Move::Transition& far : at(action, past)->transitions) {
      far.jump->apply(past, landing);
      const auto same = std::ranges::find(near, far.jump, &Move::Transition::jump);
      const double ratio = far.weight.at(past) / (same == near.end() ? 0 : same->weight.at(before[2]));
      if (norm_at(x_slots, landing) > norm_at(x_slots, past) ? ratio > 1.001 : ratio < 0.999) return false;
    }
  }
  return true;
} catch (const std::runtime_error&) {
  moves_.budget().check_time();
  return false;
}

/// A rate such as 1 + log(x) / 100 overloads a queue only past the horizon.
void FarStates::add_limits(const Point& state, std::vector<Blend>& blends) {
  constexpr double large = 1e7;
  if (norm_at(model_.x_slots(), state) < 10 * large) return;
  for (std::size_t count = blends.size(), k = 0; k < count; ++k) {
    std::vector<double> point(state.begin(), state.end());
    std::vector<double> limit;
    for (int step = 0; step < 100; ++step) {
      for (double& value : point) value *= std::abs(value) > large ? 100 : 1;
      std::vector<double> ratios;
      for (const auto& [move, share] : blends[k]) {
        for (const Move::Transition& each : move->transitions)
          ratios.push_back(each.weight.at_real(point) / each.weight.at(state));
      }
      if (!std::ranges::all_of(ratios, [](double ratio) { return 0.03 < ratio && ratio < 30; })) break;
      if (std::ranges::all_of(ratios, [](double ratio) { return ratio == 1; })) break;
      limit = std::move(ratios);
    }
    if (std::ranges::none_of(limit, [](double ratio) { return std::abs(ratio - 1) > 1e-3; })) continue;
    Blend further = blends[k];
    for (auto ratio = limit.begin(); auto& [move, share] : further) {
      Move& own = limits_.emplace_back(*move);
      for (Move::Transition& each : own.transitions) each.weight = each.weight * Rational(*ratio++);
      move = &own;
    }
    blends.push_back(std::move(further));
  }
}

void FarStates::push_outward(Point from) {
  std::uniform_real_distribution<double> uniform;
  int steps = 2;
  // Each variable stays, goes to the face at 0, or moves at a speed of the same order as the others, or at one of any
  // order.
  std::vector<double> direction(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) {
    const bool upper = is_crossed_[2 * i + 1] && (!is_crossed_[2 * i] || random_() % 2 == 0);
    const double kind = uniform(random_);
    if (!upper && !is_crossed_[2 * i]) continue;
    if (kind < 0.4 && from.size() > 1) {
      const Int corner = model_.state[i].range.clip(0);
      const Int stride = std::max<Int>(strides_[i], 1);
      if (kind >= 0.25) continue;
      from[i] = model_.state[i].range.clip(corner + (from[i] - corner) % stride + Int(random_() % 4) * stride);
      steps = 5;
      continue;
    }
    direction[i] = (upper ? 1 : -1) * (kind < 0.85 ? uniform(random_) : std::pow(horizon, -uniform(random_)));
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
  for (const double reach : {std::min(near, horizon), horizon}) {
    double distance = std::pow(reach, uniform(random_));
    if (look_at(at(distance)) == Found::overflow) {
      // Whatever overflows is tested just short of that.
      double safe = 0;
      while (distance - safe > 1) {
        const double middle = (safe + distance) / 2;
        (look_at(at(middle)) == Found::usable ? safe : distance) = middle;
      }
      distance = safe;
      is_blind_ |= !goes_on_alike(at(safe));
    }
    walk_from(at(distance), steps);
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
  std::vector<Blend> all(free == 0 ? 1 : choices.size(), fixed);
  for (std::size_t k = 0; free > 0 && k < all.size(); ++k) all[k].emplace_back(choices[k], free);
  add_limits(state, all);
  return all;
} catch (const InputError&) {
  return {};
} catch (const ArithmeticError&) {
  return {};
}

}  // namespace foster
