#include "lib/check/far.hpp"

#include <algorithm>

#include "lib/check/positivity.hpp"
#include "lib/policy/rule.hpp"

namespace foster {
namespace {

constexpr std::size_t most_cells = 4000;
constexpr double minus_infinity = -infinity;

Polynomial termwise_least(Polynomial a, const Polynomial& b) {
  const Polynomial excess = a - b;
  a -= std::max(excess.constant(), Rational());
  for (const auto& [monomial, coefficient] : excess.terms())
    a -= Polynomial(monomial, std::max(coefficient, Rational()));
  return a;
}

/// An average of moves, with a lower bound on its residual.
struct Blend {
  double bound = 0;
  std::vector<std::pair<const Move*, double>> parts;

  void add(const Interval& share, const Blend& other) {
    if (share.upper == 0) return;
    bound = other.bound == minus_infinity ? minus_infinity : (Interval(bound) + share * Interval(other.bound)).lower;
    for (const auto& [move, weight] : other.parts) parts.emplace_back(move, share.upper * weight);
  }
};

/// One cell of the states that clip to one state of the table.
class FarCell {
 public:
  FarCell(Mixer& mixer, const StateSpace& space, std::span<const double> table, StateIndex rim, Probe& probe,
          Polynomial error)
      : mixer_(mixer),
        model_(mixer.model()),
        space_(space),
        table_(table),
        rim_(rim),
        probe_(probe),
        error_(std::move(error)) {}

  /// Works out the conduct's choices first, since each test that it asks narrows the cell and so raises the bounds.
  Blend least(const Conduct& conduct) {
    const bool exempt = !conduct.exempt.empty() && !is_outside(probe_, conduct.exempt);
    const Menus inner = menus(exempt ? nullptr : conduct.rule.get());
    if (exempt || !conduct.fallback) return blend(inner);
    const Menus outer = menus(conduct.fallback.get());
    const Formula scaled_norm = norm_of_x(model_, probe_).scaled(conduct.level);
    // The residual is linear in the inner policy's share, so it is least at an end of that share's range.
    const Interval size = scaled_norm.over(probe_.region().box());
    const Blend own = blend(inner);
    const Blend fallback = blend(outer);
    const double share = own.bound < fallback.bound ? (Interval(1.0) / Interval(std::max(size.lower, 1.0))).upper
                                                    : (Interval(1.0) / Interval(1.0, std::max(size.upper, 1.0))).lower;
    Blend result;
    result.add(Interval(std::min(share, 1.0)), own);
    result.add(share >= 1 ? Interval() : Interval(1.0) - Interval(share), fallback);
    return result;
  }

  std::vector<std::pair<StateIndex, double>> jumps(const Blend& blend) const {
    Point corner;
    for (const Range& range : probe_.region().box()) corner.push_back(range.clip(0));
    std::vector<std::pair<StateIndex, double>> result;
    for (const auto& [move, share] : blend.parts) {
      const Row& row = rows_[position(move)];
      for (std::size_t t = 0; t < row.landings.size(); ++t) {
        if (row.landings[t] != rim_)
          result.emplace_back(row.landings[t], share * move->transitions[t].weight.at(corner));
      }
    }
    return result;
  }

 private:
  struct Row {
    const Move* move;
    std::vector<StateIndex> landings;
    std::optional<double> bound;
  };
  /// The moves under one observation, with their probabilities; or, with none, for the minimiser to choose from.
  struct Menu {
    std::vector<const Move*> moves;
    std::vector<Rational> probabilities;
  };
  using Menus = std::vector<Menu>;

  std::size_t position(const Move* move) const { return std::ranges::find(rows_, move, &Row::move) - rows_.begin(); }

  Menus menus(Rule* rule) {
    Menus result;
    for (const auto& [observation, probability] : mixer_.observations()) {
      Menu& menu = result.emplace_back();
      mixer_.moves().find_allowed(Within{probe_}, observation, menu.moves);
      if (rule != nullptr) {
        const std::vector<Formula> weights = rule->weights(probe_, observation);
        Rational total;
        for (std::size_t action = 0; action < weights.size(); ++action) {
          if (weights[action].is_zero()) menu.moves[action] = nullptr;
          if (menu.moves[action] != nullptr) total += menu.probabilities.emplace_back(weights[action].constant());
        }
        if (!std::ranges::all_of(weights, &Formula::is_constant)) menu.probabilities.clear();
        for (Rational& share : menu.probabilities) share = share / total;
      }
      std::erase(menu.moves, nullptr);
      for (const Move* move : menu.moves) {
        if (position(move) == rows_.size()) rows_.push_back({move, landings(*move)});
      }
    }
    return result;
  }

  std::vector<StateIndex> landings(const Move& move) {
    std::vector<StateIndex> indices;
    indices.reserve(move.transitions.size());
    Point landing(model_.state_size());
    for (const Move::Transition& transition : move.transitions) {
      for (int i = 0; i < model_.state_size(); ++i) landing[i] = clipped(*transition.jump, i);
      indices.push_back(space_.find(landing));
      require(indices.back() != no_state, "a jump from beyond the box leaves the table");
    }
    return indices;
  }

  Int clipped(const Jump& jump, int i) {
    const Range& side = space_.box()[i];
    if (!jump.is_shift()) {
      const Formula& image = jump.map()[i];
      if (!probe_.is_positive(Rational(side.max) - image)) return side.max;
      return probe_.is_positive(image - Rational(side.min)) ? probe_.floor(image) : side.min;
    }
    const Int offset = jump.offset()[i];
    const Range now = probe_.region().box()[i];
    if (now.min == now.max) return side.clip(now.min + offset);
    if (now.min + offset >= side.max || probe_.decide(Test::at_least(i, side.max - offset))) return side.max;
    return probe_.decide(Test::at_least(i, side.min - offset + 1)) ? probe_.pin(i) + offset : side.min;
  }

  double bound(const Move* move) {
    Row& row = rows_[position(move)];
    if (row.bound) return *row.bound;
    Interval fixed;
    Formula varying = error_.is_zero() ? move->cost : move->cost - error_;
    for (std::size_t t = 0; t < row.landings.size(); ++t) {
      if (row.landings[t] == rim_) continue;
      const Formula& weight = move->transitions[t].weight;
      const double there = table_[row.landings[t]];
      if (weight.is_constant()) {
        fixed += Interval(weight.constant()) * (Interval(there) - Interval(table_[rim_]));
      } else {
        varying += weight * (Rational(there) - Rational(table_[rim_]));
      }
    }
    double least = varying.over(probe_.region().box()).lower;
    if (!varying.is_affine() && varying.is_polynomial()) {
      const Orthant orthant(probe_.region());
      if (const auto exact = orthant.least(orthant.shifted(varying.polynomial())))
        least = std::max(least, Interval(*exact).lower);
    }
    return *(row.bound = least == minus_infinity ? least : (Interval(least) + fixed).lower);
  }

  Blend blend(const Menus& all) {
    Blend result;
    for (std::size_t o = 0; o < all.size(); ++o) {
      const Menu& menu = all[o];
      const Rational& chance = mixer_.observations()[o].probability;
      if (menu.probabilities.empty()) {
        const Move* best = std::ranges::min(menu.moves, {}, [this](const Move* move) { return bound(move); });
        result.add(Interval(chance), {bound(best), {{best, 1}}});
      }
      for (std::size_t k = 0; k < menu.probabilities.size(); ++k) {
        result.add(Interval(chance * menu.probabilities[k]), {bound(menu.moves[k]), {{menu.moves[k], 1}}});
      }
    }
    if (result.bound == minus_infinity) result.bound = joint_bound(all);
    return result;
  }

  /// A residual may fall without bound under one observation and not on average. In the cell's orthant, a menu is at
  /// least the polynomial that takes the least of its moves' coefficients.
  double joint_bound(const Menus& all) {
    const Orthant orthant(probe_.region());
    Polynomial sum;
    for (std::size_t o = 0; o < all.size(); ++o) {
      std::optional<Polynomial> least;
      Polynomial mean;
      for (std::size_t k = 0; k < all[o].moves.size(); ++k) {
        const Move* move = all[o].moves[k];
        Formula residual = move->cost - error_;
        for (std::size_t t = 0; const StateIndex landing : rows_[position(move)].landings)
          residual += move->transitions[t++].weight * (Rational(table_[landing]) - Rational(table_[rim_]));
        if (!residual.is_polynomial()) return minus_infinity;
        const Polynomial own = orthant.shifted(residual.polynomial());
        if (!all[o].probabilities.empty()) mean += own.scaled(all[o].probabilities[k]);
        least = least ? termwise_least(*least, own) : own;
      }
      sum += (all[o].probabilities.empty() ? *least : mean).scaled(mixer_.observations()[o].probability);
    }
    const std::optional<Rational> bound = orthant.least(sum);
    return bound ? Interval(*bound).lower : minus_infinity;
  }

  Mixer& mixer_;
  const Model& model_;
  const StateSpace& space_;
  std::span<const double> table_;
  StateIndex rim_;
  Probe& probe_;
  Formula error_;  // of the tails
  std::vector<Row> rows_;
};

}  // namespace

void for_each_far_residual(Mixer& mixer, const StateSpace& space, std::span<const double> table, const Conduct& conduct,
                           const Tails::Error& error,
                           const std::function<void(StateIndex, const FarResidual&)>& visit) {
  const Model& model = mixer.model();
  const Region everywhere(model);
  std::vector<Range> share(everywhere.box().begin(), everywhere.box().end());
  space.for_each([&](StateIndex index, const Point& state) {
    bool on_wall = false;
    for (int i = 0; i < model.state_size(); ++i) {
      const Range& range = model.state[i].range;
      share[i] = {state[i] == space.box()[i].min ? range.min : state[i],
                  state[i] == space.box()[i].max ? range.max : state[i]};
      on_wall |= share[i].min < share[i].max;
    }
    if (!on_wall) return;
    mixer.moves().budget().check_time();
    FarResidual least;
    for_each_cell(Region(share), most_cells, [&](Probe& probe) {
      if (!is_outside(probe, space.box())) return;
      FarCell cell(mixer, space, table, index, probe, error.on(model, probe));
      const Blend blend = cell.least(conduct);
      require(!std::isnan(blend.bound), "a residual is not a number");
      if (blend.bound < least.bound) least = {blend.bound, cell.jumps(blend)};
    });
    visit(index, least);
  });
}

}  // namespace foster
