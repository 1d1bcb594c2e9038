#include "solvers/certify/tested_family.hpp"

#include <algorithm>

#include "lib/model/evaluate.hpp"
#include "solvers/certify/program.hpp"
#include "solvers/exact/box.hpp"

namespace foster {
namespace {

constexpr double most_unknowns = 4000;
constexpr double beyond_any_box = 1e7;
constexpr std::size_t most_batches = 4;
constexpr double rounding_noise = 4e-16;

/// An expression's value under the first action and observation, or 0 if it has none.
double value_at(const Model& model, NodeId node, const Point& state) try {
  Point slots(model.slot_count());
  std::ranges::copy(state, slots.begin());
  model.set_action(0, slots);
  return evaluate_quickly(model.graph, node, slots);
} catch (const ArithmeticError&) {
  return 0;
}

using Term = std::function<double(const Point&)>;

/// What no polynomial follows: the cost, and whether each short remainder has each value. Each comes alone and times
/// |x|_1.
std::vector<Term> other_terms(const Model& model, double unit) {
  constexpr std::size_t most_terms = 60;
  std::vector<Term> terms{
      [&model, unit](const Point& state) { return std::abs(value_at(model, model.cost.node, state)) / unit; }};
  const Graph& graph = model.graph;
  for (NodeId id = 0; id < NodeId(graph.size()); ++id) {
    if (graph[id].op != Op::mod || !graph.is_constant(graph[id].operands[1])) continue;
    const double period = graph[graph[id].operands[1]].approximate;
    for (int rest = 0; rest < period && double(terms.size()) + period - rest <= most_terms; ++rest)
      terms.emplace_back([&model, id, rest](const Point& state) { return value_at(model, id, state) == rest ? 1 : 0; });
  }
  for (std::size_t count = terms.size(), k = 0; k < count; ++k) {
    terms.emplace_back([plain = terms[k], x_slots = model.x_slots()](const Point& state) {
      return plain(state) * norm_at(x_slots, state);
    });
  }
  return terms;
}

Domain pieces_seen(Grid grid, const Family::Request& request, const std::deque<FarStates>& batches) {
  Domain domain{std::move(grid)};
  const auto see = [&](const Point& state) { domain.pieces.try_emplace(domain.grid.piece_at(state)); };
  request.stencil.space().for_each([&](StateIndex, const Point& state) { see(state); });
  std::ranges::for_each(request.exits, see);
  for (const FarStates& far : batches) {
    std::ranges::for_each(far.states(), see);
    std::ranges::for_each(far.landings(), see);
  }
  for (int next = 0; auto& [piece, position] : domain.pieces) position = next++;
  return domain;
}

/// A residual as  cost + the sum of weight * G(state).  The weights lean against G by its rounding.
struct Residual {
  double cost = 0;
  std::vector<std::pair<Point, double>> weights;
};

/// Calls `visit` for each state of a batch and each blend there, until it says no.
template <class Trial>
bool all_residuals(const Trial& trial, FarStates& far, const std::function<bool(const Residual&)>& visit) {
  const std::vector<int> x_slots = trial.request.stencil.model().x_slots();
  for (const Point& state : far.states()) {
    trial.request.stencil.patterns().budget().check_time();
    if (norm_at(x_slots, state) < trial.nearest) continue;
    for (const FarStates::Blend& blend : far.blends(state, trial.actors)) {
      Residual residual{0, {{state, 0}}};
      for (const auto& [move, share] : blend) {
        residual.cost += trial.request.cost_weight * share * move->cost.at(state);
        for (const Move::Transition& transition : move->transitions) {
          const double rate = share * transition.weight.at(state);
          residual.weights[0].second -= rate * (1 - rounding_noise);
          transition.jump->apply(state, residual.weights.emplace_back(state, rate * (1 + rounding_noise)).first);
        }
      }
      if (!visit(residual)) return false;
    }
  }
  return true;
}

}  // namespace

TestedFamily::TestedFamily(Question& question, std::vector<Question::Candidate> candidates)
    : question_(question), candidates_(std::move(candidates)) {
  policy_ = candidates_.front();
}

std::optional<Continuation> TestedFamily::fit(const Request& request) {
  question_.budget().progress("testing the drift beyond the box");
  std::deque<FarStates> batches;
  for (const std::uint64_t seed : {0, 1}) batches.emplace_back(request.stencil, request.exits, seed);
  if (batches[0].states().empty() && !request.exits.empty()) return std::nullopt;
  is_hopeless_ = std::ranges::any_of(batches, &FarStates::is_blind);
  if (is_hopeless_) return std::nullopt;
  std::optional<Continuation> found = find({request, batches});
  is_hopeless_ = !found && request.side > 0 && !find({request, batches, beyond_any_box});
  return found;
}

std::optional<Continuation> TestedFamily::find(Trial trial) {
  if (trial.request.side < 0) {
    trial.actors = policy_.stands_in ? Actors{policy_.acting.get()} : question_.problem.actors();
    std::optional<Continuation> found;
    for (auto shape = shapes_.begin(); !found && shape != shapes_.end(); ++shape) found = fit_and_test(trial, *shape);
    return found;
  }
  for (auto shape = shapes_.begin(); shape != shapes_.end(); ++shape) {
    for (auto candidate = candidates_.begin(); candidate != candidates_.end(); ++candidate) {
      trial.actors = {candidate->acting.get()};
      std::optional<Continuation> found = fit_and_test(trial, *shape);
      if (!found) continue;
      // What worked is tried first on the next truncation.
      policy_ = *candidate;
      std::iter_swap(candidate, candidates_.begin());
      std::rotate(shapes_.begin(), shape, shape + 1);
      return found;
    }
  }
  return std::nullopt;
}

std::optional<Continuation> TestedFamily::fit_and_test(const Trial& trial, const Shape& shape) {
  const Request& request = trial.request;
  const double level = request.level.to_double();
  for (std::size_t fitted = 1; fitted <= most_batches; ++fitted) {
    if (trial.batches.size() == fitted) trial.batches.emplace_back(request.stencil, request.exits, fitted);
    std::optional<Continuation> g = fit(trial, shape, fitted);
    if (!g) break;
    std::size_t tested = 0;
    const auto holds = [&](const Residual& residual) {
      double excess = request.side * (residual.cost - level);
      for (const auto& [state, weight] : residual.weights)
        excess += weight * (g->piece_at(state).at<double>(state) + g->others_at(state));
      ++tested;
      return excess <= 0;
    };
    const auto passes = [&](FarStates& far) { return all_residuals(trial, far, holds); };
    if (!std::ranges::all_of(trial.batches, passes)) continue;
    return tested > 0 || trial.nearest > 0 || request.exits.empty() ? g : std::nullopt;
  }
  return std::nullopt;
}

std::optional<Continuation> TestedFamily::fit(const Trial& trial, const Shape& shape, std::size_t batches) {
  const Model& model = question_.model;
  const Request& request = trial.request;
  const auto domain = std::make_shared<const Domain>(pieces_seen(question_.grid(shape.depth), request, trial.batches));
  auto unknowns = double(domain->pieces.size());
  for (int k = 1; k < shape.degree; ++k) unknowns *= double(long_count(model) + k) / k;
  if (unknowns > most_unknowns) return std::nullopt;

  // Costs are counted in this unit, so that the program is the same in any.
  const double level = request.level.to_double();
  double unit = std::abs(level);
  for (const auto& [state, weight] : request.samples)
    unit = std::max(unit, weight * std::abs(value_at(model, model.cost.node, state)));
  if (unit == 0) unit = 1;

  Lattice lattice(question_.mixer, *domain, {});
  Program program(lattice);
  const Program::Function g = program.function({shape.degree, true});
  std::vector<std::pair<int, Term>> others;
  for (Term& term : shape.has_others ? other_terms(model, unit) : std::vector<Term>())
    others.emplace_back(program.number(1e-6, 0), std::move(term));
  const auto add_terms = [&](const Point& state, double weight, std::map<int, double>& sums) {
    for (const auto& [unknown, p] : g[domain->position_at(state)]) sums[unknown] += weight * p.at<double>(state);
    for (const auto& [unknown, term] : others) sums[unknown] += weight * term(state);
  };
  std::map<int, double> sums;
  for (const auto& [state, weight] : request.samples) add_terms(state, weight, sums);
  for (const auto& [unknown, weight] : sums) program.add_objective(unknown, weight);
  program.add_objective(g, 1e-6);

  // The margin lets the function pass at states between those that it is fitted to.
  const auto require_row = [&](const Residual& residual) {
    const double excess = request.side * (residual.cost - level);
    const double size = std::max(std::abs(residual.cost) + std::abs(level), 1e-9 * unit);
    sums.clear();
    for (const auto& [state, weight] : residual.weights) add_terms(state, -weight * unit / size, sums);
    std::vector<std::pair<int, double>> entries;
    for (const auto& [unknown, entry] : sums) entries.emplace_back(unknown, std::clamp(entry, -1e12, 1e6));
    program.require(std::move(entries), (excess + 0.1 * std::abs(excess) + 1e-3 * std::abs(level)) / size);
    return true;
  };
  for (std::size_t k = 0; k < batches; ++k) all_residuals(trial, trial.batches[k], require_row);
  if (!program.solve()) return std::nullopt;

  Continuation result{domain, Piecewise(g.size())};
  for (std::size_t k = 0; k < g.size(); ++k) {
    for (const auto& [unknown, p] : g[k]) result.pieces[k] += p.scaled(Rational(unit * program.approximate(unknown)));
  }
  for (const auto& [unknown, term] : others) {
    if (program.approximate(unknown) > 0) result.others.emplace_back(unit * program.approximate(unknown), term);
  }
  return result;
}

}  // namespace foster
