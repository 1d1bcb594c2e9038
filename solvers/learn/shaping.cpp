#include "solvers/learn/shaping.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"

namespace foster {
namespace {

double reciprocal_of(double rate) {
  if (rate <= -1) throw InputError("shaping.reciprocal needs cost rates above -1, but one is {:g}", rate);
  return -1 / (rate + 1);
}

}  // namespace

Shaping::Levels Shaping::levels(Environment& environment) const {
  Levels here{.cost = environment.state_cost()};
  if (potential == Potential::cost) here.potential = here.cost;
  if (potential == Potential::power) {
    const auto observation = environment.observation();
    for (const int i : environment.shape().x) here.potential += std::pow(std::abs(observation[i]), power);
  }
  return here;
}

double Shaping::weight(std::int64_t t) const {
  return cost_weight * (anneal ? std::tanh(beta * std::max(double(t) - warmup, 0.01)) : 1);
}

double Shaping::cost(std::int64_t t, const Levels& from, const Environment::Step& step, const Levels& to,
                     double mean_elapsed) const {
  double paid = step.cost;
  double rise = to.cost - from.cost;
  if (reciprocal) {
    paid = step.elapsed > 0 ? step.elapsed * reciprocal_of(step.cost / step.elapsed) : 0;
    rise = reciprocal_of(to.cost) - reciprocal_of(from.cost);
  }
  return scale * (to.potential - from.potential + weight(t) * (paid + mean_elapsed * rise));
}

}  // namespace foster
