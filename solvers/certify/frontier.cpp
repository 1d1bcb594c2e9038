#include "solvers/certify/frontier.hpp"

#include <numeric>
#include <set>

#include "lib/check/table_tails.hpp"
#include "solvers/exact/reach.hpp"

namespace foster {
namespace {

double volume(const Box& box) {
  return std::accumulate(box.begin(), box.end(), 1.0, [](double product, const Range& range) {
    return product * (double(range.max) - double(range.min) + 1);
  });
}

}  // namespace

Frontier::Frontier(Question& question, History& history, const SolveOptions& options)
    : question_(question), history_(history), options_(options) {
  const Model& model = question.model;
  const bool is_conserved = !model.is_finite() && std::ranges::all_of(question.ranges, &Range::is_bounded);
  box_ = is_fixed()     ? box_with_sides(model, options.box)
         : is_conserved ? question.ranges
                        : hull(options.covers, first_box(model));
}

StateSpace Frontier::states(const ClosedSet* closed) {
  if (closed == nullptr) return reachable_states(history_.patterns(), box_, tail_states_);
  if (!is_fixed()) box_ = hull(box_, span_of_cuts(question_.model, closed->domain.grid));
  return states_in(question_.model, closed->domain, box_, question_.budget());
}

bool Frontier::is_small_part() const { return volume(box_) < volume(question_.ranges) / 3; }

void Frontier::grow(double target, bool past_landmarks) {
  if (is_fixed()) return;
  const Box next = history_.next_box(target, past_landmarks);
  if (std::exchange(box_, next) == next) grow_everywhere();
}

void Frontier::grow_everywhere() { box_ = grown_box(question_.model, box_, all_walls(question_.model), 0); }

Frontier::Tails Frontier::follow_tails(const Stencil& whole) {
  const std::vector<const FiniteLaw*> laws = whole.patterns().rounded_laws();
  if (laws.empty()) return Tails::stay;
  std::set<Point> missing;
  const auto follow = [&] {
    table_tails(question_.mixer, laws, whole.space(), [&](const Point& landing) {
      if (whole.space().find(landing) == no_state) missing.insert(landing);
    });
  };
  if (try_to_prove(follow)) return Tails::leave;
  if (missing.empty()) return Tails::stay;
  const Box before = box_;
  for (const Point& state : missing) box_ = hull_with(box_, tail_states_.emplace_back(state));
  if (!is_fixed() || box_ == before) return Tails::reach_more;
  box_ = before;
  return Tails::leave;
}

}  // namespace foster
