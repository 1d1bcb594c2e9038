#include "solvers/certify/far_cover.hpp"

#include "lib/check/far.hpp"
#include "lib/check/rejected.hpp"
#include "solvers/certify/finite_bounds.hpp"

namespace foster {
namespace {

constexpr int most_far_rounds = 30;

/// For each of all_walls(), whether an alternative lies on it and on no other.
std::vector<bool> walls_of(const Truncation& truncation, const std::vector<Alternative>& alternatives) {
  const Model& model = truncation.stencil.model();
  const Box& box = truncation.space().box();
  std::vector<bool> result(2 * box.size());
  for (const Alternative& alternative : alternatives) {
    const Point state = truncation.space().point(alternative.state);
    std::vector<std::size_t> touched;
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (state[i] == box[i].min && state[i] > model.state[i].range.min) touched.push_back(2 * i);
      if (state[i] == box[i].max && state[i] < model.state[i].range.max) touched.push_back(2 * i + 1);
    }
    if (touched.size() == 1) result[touched[0]] = true;
  }
  return result;
}

}  // namespace

void FarCover::blame(std::vector<Wall>& walls) const {
  for (std::size_t w = 0; w < is_guilty.size(); ++w) {
    if (is_guilty[w]) walls[w].error += loss;
  }
}

FarCover cover_far_states(Question& question, const Conduct& conduct, Truncation& truncation,
                          const IterationOptions& precision, double most_loss) {
  FiniteSolution& solution = truncation.solution;
  const double gain = solution.gain;
  // What these stiffer chains teach would only slow the others. Where the levels stall on one, giving up is cheaper
  // than eliminating.
  SolverPlan plan = truncation.plan;
  plan.can_eliminate &= plan.direct || most_loss == infinity;
  std::vector<Alternative> alternatives;
  for (int round = 0; round < most_far_rounds; ++round) {
    const std::size_t known = alternatives.size();
    const double least =
        solution.gain - solution.error - precision.tolerance * std::max(precision.unit, std::abs(solution.gain));
    solution.h = flushed(std::move(solution.h));
    for_each_far_residual(question.mixer, truncation.space(), solution.h, conduct, {},
                          [&](StateIndex state, const FarResidual& far) {
                            require(far.bound > -infinity, "the residual falls without bound beyond the box");
                            if (far.bound >= least) return;
                            Alternative& added = alternatives.emplace_back(Alternative{state, 0, far.jumps});
                            added.cost = far.bound - added.drift(solution.h);
                          });
    if (alternatives.size() == known) break;
    FiniteSolution lowered = solve_finite(truncation.stencil, truncation.control, plan, solution.h, {},
                                          {.tolerance = precision.tolerance,
                                           .unit = precision.unit,
                                           .alternatives = alternatives,
                                           .least_gain = gain - most_loss},
                                          question.budget());
    if (lowered.is_given_up) return {infinity, walls_of(truncation, alternatives)};
    solution = std::move(lowered);
  }
  return {std::max(0.0, gain - solution.gain), walls_of(truncation, alternatives)};
}

}  // namespace foster
