#include "lib/check/table_tails.hpp"

#include "lib/check/envelope.hpp"
#include "lib/check/positivity.hpp"

namespace foster {
namespace {

constexpr std::size_t most_tail_cells = 200'000;

bool holds_every_state(const Model& model, const StateSpace& space) {
  double states = 1;
  for (const Variable& variable : model.state) states *= double(variable.range.max) - double(variable.range.min) + 1;
  return states == space.size();
}

/// Calls visit(probe, move) for each action that is allowed on each cell of a region.
void for_each_move(Mixer& mixer, const std::vector<Range>& box, const std::function<void(Probe&, const Move&)>& visit) {
  for (int action = 0; action < mixer.model().action_count(); ++action) {
    for_each_cell(Region(box), most_tail_cells, [&](Probe& probe) {
      pulse(10);
      // With the fixed variables put in, tests that differ only in those are seen to be the same.
      const auto within = [&](const Test& test) {
        return test.form.terms.size() == 1
                   ? probe.decide(test)
                   : probe.is_positive(test.form.to_polynomial() - Rational(test.threshold - 1));
      };
      if (const Move& move = mixer.moves().find(action, within); move.allowed) visit(probe, move);
    });
  }
}

}  // namespace

Tails table_tails(Mixer& mixer, std::vector<const FiniteLaw*> laws, const StateSpace& space,
                  const std::function<void(const Point&)>& visit) {
  const Model& model = mixer.model();
  Tails tails(model, std::nullopt);
  tails.pinned = std::move(laws);
  Range likely;
  for (const FiniteLaw* law : tails.pinned)
    likely = {std::max(likely.min, law->likely().min), std::min(likely.max, law->likely().max)};

  Envelopes envelopes;
  const auto cover = [&](Probe& probe, const Move& move) {
    for (const Mixture& corner : envelopes.corners(probe, {{{{&move, Polynomial(1)}}}}, Envelopes::Ratios::enclosed))
      tails.cover(model, probe, *corner.parts[0].move);
  };
  Point state(model.state_size());
  const auto land = [&](Probe& probe, const Move& move) {
    for (const Move::Transition& transition : move.transitions) {
      for (std::size_t i = 0; i < state.size(); ++i) state[i] = probe.floor(transition.jump->map()[i]);
      visit(state);
    }
  };

  const Region everywhere(model);
  const bool holds_all = holds_every_state(model, space);
  for (const StateSpace::Segment& segment : space.segments()) {
    mixer.moves().budget().check_time();
    std::vector<Range> box(everywhere.box().begin(), everywhere.box().end());
    space.lines().point(segment.line, segment.positions.min, state);
    for (std::size_t i = 0; i < state.size(); ++i) box[i] = {state[i], state[i]};
    box[space.axis()] = segment.positions;
    for_each_move(mixer.given_draws(), box, cover);
    for (std::size_t draw = model.situation_size(); !holds_all && draw < box.size(); ++draw) {
      for (const Range tail : {Range{0, likely.min - 1}, Range{.min = likely.max + 1}}) {
        box[draw] = tail;
        if (tail.min <= tail.max) for_each_move(mixer.given_draws(), box, land);
      }
      box[draw] = everywhere.box()[draw];
    }
  }
  tails.take_laws(mixer.given_draws().moves());
  return tails;
}

}  // namespace foster
