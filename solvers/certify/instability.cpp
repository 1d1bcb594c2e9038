#include "solvers/certify/instability.hpp"

#include <algorithm>
#include <ranges>

#include "lib/check/argument.hpp"
#include "solvers/certify/paths.hpp"
#include "solvers/certify/polynomial_bounds.hpp"
#include "solvers/certify/prover.hpp"

namespace foster {
namespace {

const Rational escape_margin = Rational(1) / 1'000'000;
constexpr std::size_t most_traps = 8;

/// The fastest drift of a piecewise affine function that the cost pays for.
bool add_escape(Question& question, Lattice& lattice, const ClosedSet& closed, Certificate& certificate) {
  Program program(lattice);
  const Program::Function f = program.function({1, false, !closed.has_tails});
  const Program::Function helper = program.function({2, true, !closed.has_tails});
  const int delta = program.number(-1, 0, 1e6);
  const int constant = program.number(1e-12, 0);
  program.add_objective(helper, 1e-9);
  program.require({.known = {question.conduct}, .drifting = {{1, f}}, .constants = {{-1, delta}}});
  program.require({.known = {.conduct = question.conduct, .cost_weight = 1},
                   .drifting = {{-1, helper}},
                   .standing = {{-1, f}},
                   .constants = {{1, constant}}});
  if (!program.solve() || program.approximate(delta) < 1e-10) return false;
  // Shrinking both leaves a share of the cost to cover the rounding.
  const Rational kept = 1 - escape_margin;
  certificate.functions["escape"] = scaled(program.value(f), kept);
  certificate.functions["escape helper"] = scaled(program.value(helper), -kept);
  certificate.constants["escape"] = program.value(delta) * kept * kept;
  certificate.constants["escape helper ceiling"] = 0;
  certificate.constants["escape costs"] = program.generous(constant);
  return true;
}

/// The functions that bound the growth from above.
bool add_most_growth(Question& question, Lattice& lattice, const ClosedSet& closed, Certificate& certificate) {
  const Piecewise& f = certificate.functions.at("escape");
  const Rational room = certificate.constants.at("escape") / 100'000;
  Piecewise minus_square = f;
  for (Polynomial& p : minus_square) p = (p * p).scaled(-1 - escape_margin);

  Program program(lattice);
  const Program::Function square = program.function({2, false, !closed.has_tails});
  const Program::Function rest = program.function({2, true, !closed.has_tails});
  const int gamma = program.number(1 / certificate.constants.at("escape").to_double(), 0);
  const int kappa = program.number(1, 0);
  const std::array constants{program.number(1e-12, 0), program.number(1e-12, 0), program.number(1e-12, 0)};
  const Conduct& conduct = question.conduct;
  program.require(
      {.known = {.conduct = conduct, .standing = minus_square, .norm_weight = -escape_margin, .norm_power = 2},
       .standing = {{1, square}},
       .constants = {{1, constants[0]}}});
  program.require({.known = {.conduct = conduct, .norm_weight = -room},
                   .drifting = {{-1, square}},
                   .standing = {{2, Program::multiple(gamma, f)}},
                   .constants = {{1, constants[1]}}});
  program.require({.known = {.conduct = conduct, .cost_weight = -1, .norm_weight = -escape_margin},
                   .drifting = {{-1, rest}},
                   .standing = {{1, Program::multiple(kappa, f)}},
                   .constants = {{1, constants[2]}}});
  if (!program.solve()) return false;
  certificate.functions.insert({{"square", program.value(square)}, {"rest", program.value(rest)}});
  certificate.constants.insert({{"square rate", program.value(gamma)},
                                {"rest share", program.value(kappa)},
                                {"square floor", program.generous(constants[0])},
                                {"square", program.generous(constants[1])},
                                {"rest floor", 0},
                                {"rest", program.generous(constants[2])}});
  return true;
}

/// A quadratic with drift at least 1, as a critical queue has.
bool add_spread(Question& question, Lattice& lattice, Certificate& certificate) {
  Program program(lattice);
  const Program::Function h = program.function({2, false, false});
  program.require({.known = {.conduct = question.conduct, .constant = -1}, .drifting = {{1, h}}});
  if (!program.solve()) return false;
  certificate.functions["spread"] = program.value(h);
  certificate.constants["spread"] = Rational(1) / 2;
  return add_cost_growth(question, lattice, 1, certificate);
}

bool completes(Question& question, Certificate& certificate) try {
  complete(certificate, question.budget());
  return true;
} catch (const Rejected&) {
  return false;
}

/// Tries each argument on one closed set. `draft` already says how that set is reached.
std::optional<Certificate> argue(Question& question, const ClosedSet& closed, const Certificate& draft) {
  Lattice lattice = question.lattice(closed);
  if (Certificate linear = draft; add_escape(question, lattice, closed, linear)) {
    const bool has_one_growth =
        draft.trap.pieces.empty() && (question.problem.policy || question.model.action_count() == 1);
    if (Certificate both = linear;
        has_one_growth && add_most_growth(question, lattice, closed, both) && completes(question, both))
      return both;
    if (completes(question, linear)) return linear;
  }
  if (Certificate critical = draft; add_spread(question, lattice, critical) && completes(question, critical))
    return critical;
  return std::nullopt;
}

std::optional<Certificate> argue_in_traps(Question& question, PieceGraph& graph, const ClosedSet& all,
                                          Certificate draft) {
  Lattice lattice = question.lattice(all);
  Program program(lattice);
  const int floor = program.number(1, 0);
  program.require({.known = {.conduct = question.conduct, .cost_weight = 1}, .constants = {{1, floor}}});
  if (!program.solve()) return std::nullopt;
  draft.constants["least cost"] = program.generous(floor);

  std::set<std::map<Grid::Piece, int>> tried{all.domain.pieces};
  for (const auto& [piece, position] : std::views::reverse(all.domain.pieces)) {
    const Box box = all.domain.grid.box(question.model, piece);
    if (std::ranges::all_of(box, &Range::is_bounded) || tried.size() > most_traps) continue;
    const ClosedSet trap = graph.closure(piece);
    if (!tried.insert(trap.domain.pieces).second) continue;
    draft.trap = trap.domain;
    draft.path = find_path(question, question.model.start(),
                           [region = Region(box)](const Point& state) { return distance_to(region, state); });
    if (draft.path.empty()) continue;
    if (std::optional<Certificate> certificate = argue(question, trap, draft)) return certificate;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Certificate> find_instability(Question& question, int depth) {
  if (question.model.is_finite()) return std::nullopt;
  question.budget().progress("looking for a proof of infinite cost");
  Grid grid = question.grid(depth);
  if (depth > 0) {
    PieceGraph coarse(question.mixer, grid, question.conduct);
    coarse.closure_of_start();
    grid = coarse.refined();
  }
  PieceGraph graph(question.mixer, grid, question.conduct);
  const ClosedSet all = graph.closure_of_start();
  const Certificate draft = question.draft(Certificate::Theorem::unstable, all);
  if (std::optional<Certificate> certificate = argue(question, all, draft)) return certificate;
  const bool is_one_policy = question.conduct.is_one_policy() || question.model.action_count() == 1;
  return is_one_policy ? argue_in_traps(question, graph, all, draft) : std::nullopt;
}

}  // namespace foster
