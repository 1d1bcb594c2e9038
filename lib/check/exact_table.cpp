#include "lib/check/exact_table.hpp"

#include <algorithm>

#include "lib/cells/oracles.hpp"
#include "lib/check/rejected.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

constexpr std::size_t most_table_bits = 100'000;

class MenuBuilder {
 public:
  MenuBuilder(Mixer& mixer, const Point& state, int bits) : mixer_(mixer), state_(state), bits_(bits) {}

  void add_minimiser(const Rational& share) {
    for (const auto& [observation, chance] : mixer_.observations()) {
      mixer_.moves().find_allowed(AtPoint{state_}, observation, allowed_);
      ExactMenu& menu = menus.emplace_back();
      for (int action = 0; action < std::ssize(allowed_); ++action) {
        if (allowed_[action] != nullptr) menu.emplace_back(row(*allowed_[action], share * chance)).action = action;
      }
    }
  }

  /// Rules have exact weights. A table means the probabilities that foster works out from it, scaled to sum to 1.
  void add_policy(Policy& policy, const Rational& share) {
    if (const Conduct conduct = policy.conduct(); conduct.is_one_policy()) {
      Probe probe(Region(mixer_.model()), AtPoint{state_});
      const Mixture mixture = mixer_.mixtures(probe, conduct).front();
      const Rational each = share / mixture.total.at<Rational>(state_);
      for (const auto& [move, weight] : mixture.parts)
        menus.push_back({row(*move, each * weight.at<Rational>(state_))});
      return;
    }
    std::vector<double> probabilities(mixer_.model().action_count());
    for (const auto& [observation, chance] : mixer_.observations()) {
      mixer_.moves().find_allowed(AtPoint{state_}, observation, allowed_);
      Point situation = state_;
      situation.insert(situation.end(), observation.begin(), observation.end());
      policy.probabilities(situation, probabilities);
      Rational total;
      for (const double probability : probabilities) total += Rational(probability);
      for (std::size_t action = 0; action < allowed_.size(); ++action) {
        if (probabilities[action] == 0) continue;
        require(allowed_[action] != nullptr, "the policy takes an action that is not allowed");
        menus.push_back({row(*allowed_[action], share * chance * Rational(probabilities[action]) / total)});
      }
    }
  }

  std::vector<ExactMenu> menus;

 private:
  /// A tail's probability is a difference that cancels, so it may need many more digits than it keeps.
  ExactInterval rate(const Formula& weight) const {
    for (int bits = bits_ + 16;; bits *= 2) {
      ExactInterval value = weight.enclosed_at(state_, bits);
      if (value.is_point() || bits > int(most_table_bits) ||
          (value.upper - value.lower) * Rational(2).pow(bits_) < value.lower)
        return value;
    }
  }

  ExactRow row(const Move& move, const Rational& share) const {
    ExactRow result{move.cost.enclosed_at(state_, bits_) * share};
    Point landing(state_.size());
    for (const Move::Transition& transition : move.transitions) {
      transition.jump->apply(state_, landing);
      require(std::ranges::all_of(landing, [](Int value) { return std::abs(value) < limits::magnitude; }),
              "a state overflows");
      if (landing != state_) result.jumps.emplace_back(landing, rate(transition.weight) * share);
    }
    return result;
  }

  Mixer& mixer_;
  const Point& state_;
  int bits_;
  std::vector<const Move*> allowed_;
};

Rational exact_value(const ExactFunction& h, const Point& state) {
  if (h.beyond != nullptr && !h.space.lines().contains(state)) return h.beyond_at(state);
  const StateIndex index = h.space.find(state);
  require(index != no_state, "a jump leaves the table");
  return h.values[index];
}

}  // namespace

std::vector<ExactMenu> exact_menus(Mixer& mixer, const Actors& actors, const Point& state, int bits) {
  MenuBuilder builder(mixer, state, bits);
  Rational free = actors.policy != nullptr ? 0 : 1;
  if (actors.policy != nullptr) {
    builder.add_policy(*actors.policy, 1);
  } else if (actors.threshold != nullptr) {
    Rational norm;
    for (const int i : mixer.model().x_slots()) norm += std::abs(state[i]);
    free = 1 / std::max(Rational(1), norm * actors.threshold->exact_level());
    if (free < 1) builder.add_policy(*actors.threshold->fallback(), 1 - free);
  }
  if (!free.is_zero()) builder.add_minimiser(free);
  return std::move(builder.menus);
}

ExactInterval exact_residuals(Mixer& mixer, const ExactFunction& h, const Actors& actors, bool with_cost,
                              std::span<const Rational> subtracted) {
  const std::size_t bits = std::ranges::max(h.values, {}, &Rational::bits).bits();
  require(bits < most_table_bits, "a value in a table has too many digits");
  std::optional<ExactInterval> all;
  h.space.for_each([&](StateIndex index, const Point& state) {
    mixer.moves().budget().check_time();
    ExactInterval residual(subtracted.empty() ? Rational() : -subtracted[index]);
    for (const ExactMenu& menu : exact_menus(mixer, actors, state, int(bits) + 64)) {
      std::optional<ExactInterval> least;
      for (const ExactRow& row : menu) {
        ExactInterval value = with_cost ? row.cost : ExactInterval();
        for (const auto& [landing, rate] : row.jumps)
          value = value + rate * (exact_value(h, landing) - h.values[index]);
        least =
            !least ? value : ExactInterval(std::min(least->lower, value.lower), std::min(least->upper, value.upper));
      }
      residual = residual + *least;
    }
    all = !all ? residual : ExactInterval(std::min(all->lower, residual.lower), std::max(all->upper, residual.upper));
  });
  return *all;
}

Rational excess_over_beyond(const ExactFunction& h, int side) {
  std::optional<Rational> most;
  h.space.for_each([&](StateIndex index, const Point& state) {
    most = std::max(most, std::optional((h.values[index] - h.beyond_at(state)) * side));
  });
  return *most;
}

}  // namespace foster
