#include "solvers/certify/lyapunov.hpp"

#include "lib/check/argument.hpp"
#include "lib/model/limits.hpp"
#include "solvers/certify/program.hpp"

namespace foster {
namespace {

/// Room for the linear program's rounding and for the tails of draws, as a share of the cost.
const Rational drift_margin = Rational(1) / 1000;

/// A box with each wall this many times as far from the start, as far as it has walls.
Box stretched(const Model& model, Box box, Int factor) {
  for (int i = 0; i < model.state_size(); ++i) {
    const Variable& variable = model.state[i];
    if (variable.range.is_bounded() || box[i].size() > limits::magnitude / factor / 4) continue;
    box[i] = {variable.range.clip(variable.start - factor * (variable.start - box[i].min)),
              variable.range.clip(variable.start + factor * (box[i].max - variable.start))};
  }
  return box;
}

}  // namespace

std::unique_ptr<Family> LyapunovFamily::find(Question& question, int depth, const Box& landmarks,
                                             std::span<const Question::Candidate> candidates) {
  ClosedSet closed = find_closed_set(question.mixer, question.grid(depth), {});
  std::unique_ptr<LyapunovFamily> family(new LyapunovFamily(question, std::move(closed)));
  // Rates that vary may turn the drift inward only far beyond the last comparison.
  // Or it may fade, and need a function of one more degree.
  for (const auto& [factor, more_degree] : {std::pair(1, 0), {30, 0}, {1000, 0}, {30, 1}}) {
    family->degree_ = family->power_ + 1 + more_degree;
    for (const Question::Candidate& candidate : candidates) {
      family->policy_ = candidate;
      const Box box = stretched(question.model, hull(landmarks, candidate.conduct.exempt), factor);
      bool works = false;
      try_to_prove([&] { works = family->works(box); });
      if (works) return family;
      question.budget().check_time();
    }
    if (!family->closed_.has_varying_rates) break;
  }
  return nullptr;
}

bool LyapunovFamily::works(const Box& landmarks) {
  Program program(lattice_);
  const Program::Function g = program.function({degree_, true, !closed_.has_tails});
  const int level = program.number(0, 0);
  program.add_objective(g, 1);
  program.require({.known = {.conduct = policy_.conduct,
                             .cost_weight = -1 / unit_,
                             .norm_weight = -1,
                             .norm_power = power_,
                             .outside = landmarks},
                   .drifting = {{-1, g}},
                   .constants = {{1, level}}});
  return program.solve();
}

std::optional<Continuation> LyapunovFamily::fit(const Request& request) {
  const Rational unit = request.cost_weight == 0 ? 1 : unit_;
  const Rational level = request.level / unit;
  Condition known{.conduct = request.side > 0 || policy_.stands_in ? policy_.conduct : question_.conduct,
                  .cost_weight = -request.side * request.cost_weight / unit,
                  .norm_power = power_ + (is_roomy_ ? 1 : 0),
                  .constant = level * request.side - drift_margin * level.abs(),
                  .outside = request.stencil.space().box()};
  const auto domain = std::make_shared<const Domain>(closed_.domain);
  if (request.side < 0 || closed_.cost_unit.is_zero()) {
    // A cost that is high enough out there needs no help.
    Program plain(lattice_);
    plain.number(0, 0);
    plain.require({.known = known});
    if (plain.solve()) return Continuation{domain, Piecewise(domain->pieces.size())};
  }

  Program program(lattice_);
  const Program::Function g = program.function({degree_, true, !closed_.has_tails});
  double size = 0;
  for (const auto& [state, weight] : request.samples)
    size += weight * double(1 + std::abs(std::ranges::max(state, {}, [](Int x) { return std::abs(x); })));
  for (const auto& [state, weight] : request.samples) program.add_objective(g, state, weight / size);
  program.add_objective(g, 1e-6);
  known.norm_weight = -drift_margin * drift_margin * (1 + level.abs());
  program.require({.known = known, .drifting = {{-1, g}}});
  has_failed_ = !program.solve();
  if (has_failed_) return std::nullopt;
  return Continuation{domain, scaled(program.value(g), unit)};
}

}  // namespace foster
