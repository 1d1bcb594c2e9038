#include "solvers/certify/open_box.hpp"

#include <numeric>

#include "lib/check/argument.hpp"
#include "solvers/linear/vectors.hpp"

namespace foster {
namespace {

constexpr int most_lifts = 12;
constexpr std::size_t most_samples = 4000;

}  // namespace

OpenBox::OpenBox(const Truncation& clipped)
    : stencil_(clipped.stencil), exits_(stencil_.open_walls()), flux_(exits_.size()) {
  stencil_.for_each_exit(clipped.solution.weights, [&](StateIndex state, StateIndex exit, double rate) {
    flux_[exit] += clipped.law[state] * rate;
  });
}

double OpenBox::leaving_share() const {
  return std::accumulate(flux_.begin(), flux_.end(), 0.0) / stencil_.fastest_rate();
}

/// Where the chain leaves, with every exit given a little weight, so that no direction is neglected.
std::vector<Family::Sample> OpenBox::samples() const {
  const std::size_t every = exits_.size() / most_samples + 1;
  const double total = std::accumulate(flux_.begin(), flux_.end(), 1e-300);
  std::vector<Family::Sample> result;
  for (std::size_t k = 0; k < exits_.size(); ++k) {
    const double share = flux_[k] / total;
    const double weight =
        (share > 1e-3 ? share : 0) +
        (k % every == 0 ? double(every) * (share > 1e-3 ? 0 : share) + 0.01 * double(every) / double(exits_.size())
                        : 0);
    if (weight > 0) result.push_back({exits_[k], weight});
  }
  return result;
}

std::optional<Continuation> OpenBox::fit(Family& family, int side, int cost_weight, const Rational& level) const {
  std::optional<Continuation> g = family.fit({stencil_, exits_, samples(), side, cost_weight, level});
  if (!g) return g;
  g->pieces = scaled(std::move(g->pieces), side);
  for (auto& [multiple, term] : g->others) multiple *= side;
  return g;
}

bool OpenBox::lift(Continuation& g, int side, Rational excess, const std::function<Rational()>& solve) {
  for (int attempt = 0; attempt < most_lifts; ++attempt) {
    const double size = std::max(excess, Rational()).to_double();
    const Rational rise = (size < 1e300 ? Rational(size) : excess.ceil()) * (side * (2 << attempt));
    for (Polynomial& p : g.pieces) p += rise;
    price_exits(g, 0);
    excess = solve();
    if (excess <= 0) return true;
  }
  return false;
}

double OpenBox::price_exits(const Continuation& g, double more) {
  for (std::size_t k = 0; k < exits_.size(); ++k)
    stencil_.exit_costs()[k] = g.piece_at(exits_[k]).at<double>(exits_[k]) + g.others_at(exits_[k]) + more;
  return std::inner_product(flux_.begin(), flux_.end(), stencil_.exit_costs().begin(), 0.0);
}

std::vector<Wall> OpenBox::blame(std::vector<Wall> walls, double gap) const {
  const Box& box = stencil_.space().box();
  double total = 0;
  for (Wall& wall : walls) {
    wall.error = 0;
    for (std::size_t k = 0; k < exits_.size(); ++k) {
      const Int position = exits_[k][wall.variable];
      if (wall.upper ? position > box[wall.variable].max : position < box[wall.variable].min)
        wall.error += flux_[k] * std::abs(stencil_.exit_costs()[k]);
    }
    total += wall.error;
  }
  for (Wall& wall : walls) wall.error = total > 0 && std::isfinite(total) ? gap * wall.error / total : gap;
  return walls;
}

}  // namespace foster
