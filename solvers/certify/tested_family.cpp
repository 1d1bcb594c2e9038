#include "solvers/certify/tested_family.hpp"

#include <algorithm>

#include "lib/model/evaluate.hpp"
#include "solvers/certify/program.hpp"
#include "solvers/exact/box.hpp"

namespace foster {
namespace {

constexpr double most_unknowns = 4000;
constexpr double beyond_any_box = 1e7;
constexpr double tested_margin = 1e-3;
constexpr double rounding_noise = 4e-16;

/// The size of the state's cost under the first action and observation, which grows as fast as a function may have to.
double cost_size(const Model& model, const Point& state) try {
  Point slots(model.slot_count());
  std::ranges::copy(state, slots.begin());
  model.set_action(0, slots);
  return std::abs(evaluate_quickly(model.graph, model.cost.node, slots));
} catch (const ArithmeticError&) {
  return 0;
}

Domain pieces_seen(Grid grid, const Family::Request& request, const FarStates& far) {
  Domain domain{std::move(grid)};
  const auto see = [&](const Point& state) { domain.pieces.try_emplace(domain.grid.piece_at(state)); };
  request.stencil.space().for_each([&](StateIndex, const Point& state) { see(state); });
  std::ranges::for_each(request.exits, see);
  std::ranges::for_each(far.states(), see);
  std::ranges::for_each(far.landings(), see);
  for (int next = 0; auto& [piece, position] : domain.pieces) position = next++;
  return domain;
}

/// The sum of each unknown times its entry must be at least 1, 0 or -1.
struct TestedRow {
  std::map<int, double> entries;
  double least = 0;
};

}  // namespace

TestedFamily::TestedFamily(Question& question, std::vector<Question::Candidate> candidates)
    : question_(question), candidates_(std::move(candidates)) {
  policy_ = candidates_.front();
}

std::optional<Continuation> TestedFamily::fit(const Request& request) {
  question_.budget().progress("testing the drift beyond the box");
  FarStates far(request.stencil, request.exits);
  if (far.states().empty() && !request.exits.empty()) return std::nullopt;
  std::optional<Continuation> found = fit(request, far, 0);
  is_hopeless_ = !found && request.side > 0 && !fit(request, far, beyond_any_box);
  return found;
}

std::optional<Continuation> TestedFamily::fit(const Request& request, FarStates& far, double nearest) {
  for (auto shape = shapes_.begin(); shape != shapes_.end(); ++shape) {
    for (auto candidate = candidates_.begin(); candidate != candidates_.end(); ++candidate) {
      const bool is_own = request.side > 0 || candidate->stands_in;
      std::optional<Continuation> found = fit(request, far, nearest, is_own ? Actors{candidate->acting.get()} : question_.problem.actors(), *shape);
      if (found && request.side > 0) {
        // What worked is tried first on the next truncation.
        policy_ = *candidate;
        std::iter_swap(candidate, candidates_.begin());
        std::rotate(shapes_.begin(), shape, shape + 1);
      }
      if (found) return found;
      if (request.side < 0) break;
    }
  }
  return std::nullopt;
}

std::optional<Continuation> TestedFamily::fit(const Request& request, FarStates& far, double nearest, const Actors& actors,
                                              const Shape& shape) {
  const Model& model = question_.model;
  const auto domain = std::make_shared<const Domain>(pieces_seen(question_.grid(shape.depth), request, far));
  double unknowns = double(domain->pieces.size());
  for (int k = 1; k < shape.degree; ++k) unknowns *= double(long_count(model) + k) / k;
  if (unknowns > most_unknowns) return std::nullopt;

  Lattice lattice(question_.mixer, *domain, {});
  Program program(lattice);
  const Program::Function g = program.function({shape.degree, true});
  const std::vector<int> x_slots = model.x_slots();
  const std::array of_cost{program.number(1e-6, 0), program.number(1e-6, 0)};
  // Costs are counted in this unit, so that the program is the same in any.
  double unit = request.level.abs().to_double();
  for (const Sample& sample : request.samples) unit = std::max(unit, sample.weight * cost_size(model, sample.state));
  if (unit == 0) unit = 1;
  const auto for_each_term = [&](const Point& state, const auto& visit) {
    for (const auto& [unknown, p] : g[domain->position(domain->grid.piece_at(state))]) visit(unknown, p.template at<double>(state));
    if (!shape.with_cost) return;
    const double size = cost_size(model, state) / unit;
    visit(of_cost[0], size);
    visit(of_cost[1], size * norm_at(x_slots, state));
  };
  program.add_objective(g, 1e-6);
  for (const auto& [state, weight] : request.samples) {
    for_each_term(state, [&program, share = weight](int unknown, double value) { program.add_objective(unknown, share * value); });
  }

  const double level = request.level.to_double() / unit;
  std::vector<TestedRow> rows;
  Point landing(model.state_size());
  for (const Point& state : far.states()) {
    question_.budget().check_time();
    if (norm_at(x_slots, state) < nearest) continue;
    for (const FarStates::Blend& blend : far.blends(state, actors)) {
      TestedRow& row = rows.emplace_back();
      double cost = 0;
      for (const auto& [move, share] : blend) {
        cost += request.cost_weight * share * move->cost.at(state) / unit;
        double total = 0;
        for (const Move::Transition& transition : move->transitions) {
          const double rate = share * transition.weight.at(state);
          total += rate;
          transition.jump->apply(state, landing);
          for_each_term(landing, [&](int unknown, double value) { row.entries[unknown] -= rate * value * (1 + rounding_noise); });
        }
        for_each_term(state, [&](int unknown, double value) { row.entries[unknown] += total * value * (1 - rounding_noise); });
      }
      const double size = std::abs(cost) + std::abs(level);
      row.least = size == 0 ? 0 : request.side * (cost - level) / size + tested_margin;
      std::vector<std::pair<int, double>> entries;
      for (auto& [unknown, entry] : row.entries) {
        entry /= size == 0 ? 1 : size;
        if (std::isnan(entry)) return std::nullopt;
        entries.emplace_back(unknown, std::clamp(entry, -1e12, 1e6));
      }
      program.require(std::move(entries), row.least);
    }
  }
  if ((rows.empty() && !far.states().empty() && nearest == 0) || !program.solve()) return std::nullopt;
  for (const TestedRow& row : rows) {
    double sum = 0;
    for (const auto& [unknown, entry] : row.entries) sum += program.approximate(unknown) > 0 ? entry * program.approximate(unknown) : 0;
    if (!(sum >= row.least - tested_margin / 2)) return std::nullopt;
  }

  Continuation result{domain, Piecewise(g.size())};
  for (std::size_t k = 0; k < g.size(); ++k) {
    for (const auto& [unknown, p] : g[k]) result.pieces[k] += p.scaled(Rational(unit * program.approximate(unknown)));
  }
  if (shape.with_cost) {
    result.extra = [&model, x_slots, plain = program.approximate(of_cost[0]), times_norm = program.approximate(of_cost[1])](const Point& state) {
      return cost_size(model, state) * (plain + times_norm * norm_at(x_slots, state));
    };
  }
  return result;
}

}  // namespace foster
