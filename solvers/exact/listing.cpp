#include "solvers/exact/listing.hpp"

#include <algorithm>

namespace foster {

Listing::Listing(const Stencil& stencil)
    : stencil_(stencil),
      block_(stencil.model().observations.empty() ? 1 : 1 + std::ssize(stencil.patterns().observations())) {
  if (!stencil.model().continuous) return;
  double fastest = 0;
  Choice choice;
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point& /*state*/) {
    for (int row = 0; row < std::ssize(run.pattern->rows); ++row) {
      read_row(run, k, row, choice);
      double total = 0;
      for (const auto& [state, rate] : choice.successors) total += rate;
      fastest = std::max(fastest, total);
    }
  });
  // A little more than is needed, so that every state may stay put and no chain is periodic.
  if (fastest > 0) rate_ = 1.125 * fastest;
}

Point Listing::point(std::int64_t state) const {
  Point values = stencil_.space().point(StateIndex(state / block_));
  if (state % block_ > 0)
    std::ranges::copy(stencil_.patterns().observations()[state % block_ - 1], std::back_inserter(values));
  return values;
}

void Listing::read_row(const Run& run, StateIndex k, int row, Choice& choice) const {
  choice.cost = 0;
  choice.successors.clear();
  for (const Pattern::Row* part : {&run.pattern->common, &run.pattern->rows[row]}) {
    choice.cost += stencil_.value(run, part->cost, k);
    for (const auto& [jump, weight] : part->terms) {
      const StateIndex target = stencil_.target(stencil_.links(run)[jump], k);
      const double rate = stencil_.value(run, weight, k);
      if (target != run.first + k && rate > 0) choice.successors.emplace_back(target * block_, rate);
    }
  }
}

void Listing::normalise(std::int64_t home, Choice& choice) const {
  if (!std::isfinite(rate_) || !std::isfinite(choice.cost))
    throw InputError("a rate or a cost is too large to hold, at {}", stencil_.model().describe(point(choice.state)));
  auto& successors = choice.successors;
  double left = 1;
  for (auto& [state, probability] : successors) left -= probability /= rate_;
  if (left > 1e-15) successors.emplace_back(home, left);
  std::ranges::sort(successors);
  std::size_t kept = 0;
  for (std::size_t k = 1; k < successors.size(); ++k) {
    if (successors[k].first == successors[kept].first) {
      successors[kept].second += successors[k].second;
    } else {
      successors[++kept] = successors[k];
    }
  }
  successors.resize(kept + 1);
  if (has_observations()) choice.cost *= 3;
}

void Listing::for_each_choice(const std::function<void(const Choice&)>& visit) const {
  const Vector& chances = stencil_.patterns().observation_probabilities();
  const int actions = stencil_.model().action_count();
  Choice choice;
  stencil_.for_each_state([&](const Run& run, StateIndex k, const Point& /*state*/) {
    if ((run.first + k) % 256 == 0) stencil_.patterns().budget().check_time();
    const std::int64_t home = (run.first + k) * block_;
    if (has_observations()) {
      choice = {home, observe, 0, {{home, 0.5}}};
      for (const double chance : chances)
        choice.successors.emplace_back(home + std::ssize(choice.successors), chance / 2);
      visit(choice);
    }
    for (int entry = 0; entry < std::ssize(run.pattern->row_of); ++entry) {
      if (run.pattern->row_of[entry] == Pattern::not_allowed) continue;
      choice.state = home + (has_observations() ? 1 + entry / actions : 0);
      choice.action = entry % actions;
      read_row(run, k, run.pattern->row_of[entry], choice);
      normalise(home, choice);
      visit(choice);
    }
  });
}

}  // namespace foster
