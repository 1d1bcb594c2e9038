#include "solvers/certify/lyapunov.hpp"

#include "solvers/certify/program.hpp"

namespace foster {
namespace {

/// Room for the linear program's rounding and for the tails of draws, as a share of the cost.
const Rational drift_margin = Rational(1) / 1000;

}  // namespace

std::unique_ptr<LyapunovFamily> LyapunovFamily::find(Question& question, int depth, const Box& landmarks) {
  ClosedSet closed = find_closed_set(question.mixer, make_grid(question.model, depth), {});
  std::unique_ptr<LyapunovFamily> family(new LyapunovFamily(question, std::move(closed)));
  for (const Question::Candidate& candidate : question.candidates()) {
    family->policy_ = candidate;
    bool works = false;
    try_to_prove([&] { works = family->works(hull(landmarks, candidate.conduct.exempt)); });
    if (works) return family;
    question.budget().check_time();
  }
  return nullptr;
}

bool LyapunovFamily::works(const Box& landmarks) {
  Program program(lattice_);
  const Program::Function g = program.function({degree_, true, !closed_.has_rounded_draws});
  const int level = program.number(0, 0);
  program.add_objective(g, 1);
  program.require({.known = {.conduct = policy_.conduct,
                             .cost_weight = -1,
                             .norm_weight = -1,
                             .norm_power = degree_ - 1,
                             .outside = landmarks},
                   .drifting = {{-1, g}},
                   .constants = {{1, level}}});
  return program.solve();
}

std::optional<Piecewise> LyapunovFamily::fit(const Box& box, int cost_weight, const Rational& level,
                                             const std::vector<Sample>& samples) {
  Program program(lattice_);
  const Program::Function g = program.function({degree_, true, !closed_.has_rounded_draws});
  double size = 0;
  for (const auto& [state, weight] : samples)
    size += weight * double(1 + std::abs(std::ranges::max(state, {}, [](Int x) { return std::abs(x); })));
  for (const auto& [state, weight] : samples) program.add_objective(g, state, weight / size);
  program.add_objective(g, 1e-6);
  program.require({.known = {.conduct = policy_.conduct,
                             .cost_weight = -cost_weight,
                             .norm_weight = -drift_margin * drift_margin * (1 + level.abs()),
                             .norm_power = degree_ - 1,
                             .constant = level - drift_margin * level.abs(),
                             .outside = box},
                   .drifting = {{-1, g}}});
  if (!program.solve()) return std::nullopt;
  return program.value(g);
}

}  // namespace foster
