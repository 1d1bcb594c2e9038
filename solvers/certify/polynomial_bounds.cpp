#include "solvers/certify/polynomial_bounds.hpp"

#include <nlohmann/json.hpp>

#include "lib/check/argument.hpp"
#include "solvers/certify/prover.hpp"

namespace foster {
namespace {

struct Bound {
  Piecewise function;
  Rational level;
  Rational floor;  // of a function for an upper bound, which is at least minus this
};

/// Minus a lower bound on h, if completing squares shows one.
std::optional<Rational> floor_of(const Model& model, const Domain& domain, const Piecewise& h) {
  Rational floor;
  for (const auto& [piece, position] : domain.pieces) {
    const Orthant orthant{Region(domain.grid.box(model, piece))};
    const std::optional<Rational> least = orthant.least(orthant.shifted(h[position]));
    if (!least) return std::nullopt;
    floor = std::max(floor, -*least);
  }
  // A cell within a piece completes its squares from another corner.
  return 100 * floor.ceil();
}

/// The best level that  c + drift of h  stays below (side 1) or above (side -1). The margin keeps each slope's sign
/// through rounding.
std::optional<Bound> best_bound(Lattice& lattice, const ClosedSet& closed, const Conduct& conduct, int side,
                                const Rational& margin, bool free_below_top = true) {
  const int degree = closed.lyapunov_degree();
  Program program(lattice);
  const Program::Function h = program.function({degree, side > 0, side > 0 && !closed.has_tails, free_below_top});
  const int level = program.number(side);
  program.require(
      {.known = {.conduct = conduct, .cost_weight = -side, .norm_weight = -margin, .norm_power = degree - 1},
       .drifting = {{-side, h}},
       .constants = {{side, level}}});
  if (!program.solve()) return std::nullopt;
  Bound bound{program.value(h), program.value(level) + side * margin * (1 + program.value(level).abs())};
  if (side < 0) return bound;
  const std::optional<Rational> floor = floor_of(lattice.mixer().model(), closed.domain, bound.function);
  if (!floor) return free_below_top ? best_bound(lattice, closed, conduct, side, margin, false) : std::nullopt;
  bound.floor = *floor;
  return bound;
}

/// Adds a function whose drift pays for h, which shows that the mean of h does not grow. False if there is none.
bool add_moment(Question& question, Lattice& lattice, const ClosedSet& closed, const Piecewise& h,
                Certificate& certificate) {
  int degree = 1;
  for (const Polynomial& p : h) degree = std::max(degree, p.degree());
  Program program(lattice);
  const Program::Function moment = program.function({degree + 1, true, !closed.has_tails});
  const int constant = program.number(1e-9, 0);
  program.add_objective(moment, 1);
  program.require(
      {.known = {.conduct = question.conduct, .standing = scaled(h, -1), .norm_weight = -1, .norm_power = degree},
       .drifting = {{-1, moment}},
       .constants = {{1, constant}}});
  if (!program.solve()) return false;
  certificate.functions["moment"] = program.value(moment);
  certificate.constants.insert({{"moment floor", 0}, {"moment", program.generous(constant)}});
  return true;
}

}  // namespace

bool add_cost_growth(Question& question, Lattice& lattice, int power, Certificate& certificate) {
  Program program(lattice);
  const int slope = program.number(-1, 0, 1);
  const int floor = program.number(1e-9, 0);
  program.require({.known = {.conduct = question.conduct, .cost_weight = 1, .norm_power = power},
                   .constants = {{1, floor}},
                   .minus_norm = slope});
  if (!program.solve() || program.value(slope).is_zero()) return false;
  certificate.constants["cost slope"] = program.value(slope) / 2;
  certificate.constants["cost floor"] = program.generous(floor);
  return true;
}

Certificate polynomial_bounds(Question& question) {
  question.budget().progress("bounding the cost by linear programs");
  const ClosedSet closed = find_closed_set(question.mixer, question.grid(0), question.conduct);
  Lattice lattice = question.lattice(closed);
  for (Rational margin = Rational(1) / 10'000'000;; margin *= 1000) {
    Certificate certificate = question.draft(Certificate::Theorem::polynomial_bounds, closed);
    const auto keep = [&](const std::string& name, const Bound& bound) {
      certificate.functions[name] = bound.function;
      certificate.constants[name] = bound.level;
    };
    const bool meets_lemma = closed.regularity.bounded && closed.jump &&
                             add_cost_growth(question, lattice, closed.lyapunov_degree() - 1, certificate);
    std::optional<Bound> lower = best_bound(lattice, closed, question.conduct, -1, margin);
    if (lower && !meets_lemma && !add_moment(question, lattice, closed, lower->function, certificate)) lower.reset();
    if (lower) keep("lower", *lower);

    // Index rules have the fewest cells and are the likeliest to meet the lower bound, so greedy goes first.
    std::vector<Question::Candidate> candidates = question.candidates();
    if (candidates.size() > 1) std::swap(candidates[0], candidates[1]);
    std::optional<Bound> upper;
    for (const Question::Candidate& candidate : candidates) {
      if (lower && upper && upper->level - lower->level < 1000 * margin * (1 + upper->level.abs())) break;
      try {
        const std::optional<Bound> bound = best_bound(lattice, closed, candidate.conduct, 1, margin);
        if (!bound || (upper && upper->level <= bound->level)) continue;
        keep("upper", *(upper = bound));
        certificate.constants["upper floor"] = bound->floor;
        if (candidate.inner) certificate.best_policy = candidate.inner->to_json().dump();
      } catch (const Rejected&) {
        continue;
      }
    }
    require(lower || upper, "no polynomial bounds the cost");
    try {
      complete(certificate, question.budget());
      return certificate;
    } catch (const Rejected&) {
      if (margin > Rational(1) / 1'000'000) throw;
    }
  }
}

}  // namespace foster
