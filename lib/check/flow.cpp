#include "lib/check/flow.hpp"

#include "lib/check/mixture.hpp"

namespace foster {

void Flow::Landing::add(const Move::Transition& transition) {
  weights_.push_back(&polynomial_of(transition.weight));
  std::vector<Polynomial>& change = changes_.emplace_back();
  for (const Formula& image : transition.jump->map()) {
    change.push_back(image.polynomial() - Polynomial::variable(int(change.size())));
  }
}

/// The sum over the transitions of weight * the product of the changes in these coordinates.
const Polynomial& Flow::Landing::moment(Monomial coordinates) {
  if (const auto found = moments_.find(coordinates); found != moments_.end()) return found->second;
  Polynomial sum;
  for (std::size_t t = 0; t < weights_.size(); ++t) {
    Polynomial product(1);
    for (int k = 0; k < coordinates.degree() && !product.is_zero(); ++k)
      product = product * changes_[t][coordinates[k]];
    if (!product.is_zero()) sum += product * *weights_[t];
  }
  return moments_[coordinates] = sum;
}

Polynomial Flow::Landing::mean(const Polynomial& f) {
  Polynomial sum = rate().scaled(f.constant());
  for (const auto& [monomial, coefficient] : f.terms()) {
    // Multiply out the product of (x_i + change_i): each factor gives one or the other.
    for (unsigned changed = 0; changed < (1U << monomial.degree()); ++changed) {
      Monomial of_changes;
      Monomial of_state;
      for (int k = 0; k < monomial.degree(); ++k) {
        Monomial& side = ((changed >> k) & 1) != 0 ? of_changes : of_state;
        side = side * Monomial(monomial[k]);
      }
      sum += moment(of_changes) * Polynomial(of_state, coefficient);
    }
  }
  return sum;
}

Polynomial Flow::drift(const Piecewise& f, int here) {
  Polynomial sum;
  for (auto& [position, landing] : landings) sum += landing.mean(f[position]) - landing.rate() * f[here];
  return sum;
}

Flow& Flows::find(Probe& probe, const Move& move) {
  std::vector<int> positions;
  if (domain_.grid.has_cuts()) {
    for (const Move::Transition& transition : move.transitions) {
      positions.push_back(domain_.position(domain_.grid.piece_of(probe, transition.jump)));
    }
  }
  if (const auto found = known_.find({&move, positions}); found != known_.end()) return found->second;
  Flow flow;
  for (std::size_t t = 0; t < move.transitions.size(); ++t) {
    flow.landings[positions.empty() ? domain_.position(0) : positions[t]].add(move.transitions[t]);
  }
  return known_[{&move, positions}] = std::move(flow);
}

}  // namespace foster
