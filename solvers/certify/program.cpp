#include "solvers/certify/program.hpp"

#include <ClpSimplex.hpp>
#include <CoinPackedMatrix.hpp>
#include <algorithm>
#include <cmath>
#include <mutex>

#include "solvers/certify/prover.hpp"
#include "solvers/exact/box.hpp"

namespace foster {
namespace {

constexpr std::size_t most_rows = 100'000;

/// The first convergent of the continued fraction that is within 1e-11 of x, relatively.
Rational simple_fraction(double x) {
  if (std::abs(x) < 1e-12) return 0;
  std::array<Rational, 2> numerators{0, 1};
  std::array<Rational, 2> denominators{1, 0};
  for (double rest = x; denominators[1] < 10'000; rest = 1 / (rest - std::floor(rest))) {
    const Rational whole(std::floor(rest));
    numerators = {numerators[1], whole * numerators[1] + numerators[0]};
    denominators = {denominators[1], whole * denominators[1] + denominators[0]};
    Rational near = numerators[1] / denominators[1];
    if (std::abs(near.to_double() - x) <= 1e-11 * std::abs(x)) return near;
  }
  // Otherwise 40 bits, on a power of two, which keeps sums short.
  const double unit = std::ldexp(1, std::ilogb(x) - 40);
  return Rational(std::round(x / unit) * unit);
}

}  // namespace

std::size_t Program::Row::hash() const {
  std::size_t seed = std::hash<double>()(least);
  for (const auto& [column, entry] : entries) seed = mix_hash(mix_hash(seed, column), std::hash<double>()(entry));
  return seed;
}

int Program::number(double objective, double least, double most) {
  objective_.push_back(objective);
  least_.push_back(std::max(least, -COIN_DBL_MAX));
  most_.push_back(std::min(most, COIN_DBL_MAX));
  return int(objective_.size()) - 1;
}

Program::Function Program::function(const Shape& shape) {
  const Model& model = lattice_.mixer().model();
  std::vector<int> variables;
  for (int i = 0; i < model.state_size(); ++i) {
    if (is_long(model.state[i])) variables.push_back(i);
  }
  const auto fresh = [&](bool is_free) { return number(0, shape.nonnegative && !is_free ? 0 : -infinity); };
  std::map<std::pair<Monomial, unsigned>, int> shared;
  Function f;
  for (const auto& [piece, position] : lattice_.domain().pieces) {
    const Box box = lattice_.domain().grid.box(model, piece);
    auto& terms = f.emplace_back();
    for (const Monomial monomial : monomials(variables, shape.degree)) {
      // Each factor counts outward from the piece's corner nearest 0.
      Polynomial product(1);
      unsigned signs = 0;
      bool vanishes = false;
      bool keeps_sign = true;
      for (int k = 0; k < monomial.degree(); ++k) {
        const int i = monomial[k];
        const Range& range = model.state[i].range;
        const bool downward = box[i].max < 0 || range.max <= 0;
        product = product * (Polynomial::variable(i) - Polynomial(box[i].clip(0))).scaled(downward ? -1 : 1);
        signs |= (downward ? 1U : 0U) << k;
        vanishes |= box[i].min == box[i].max;
        int power = 0;
        for (int other = 0; other < monomial.degree(); ++other) power += monomial[other] == i ? 1 : 0;
        keeps_sign &= power % 2 == 0 || range.min >= 0 || range.max <= 0;
      }
      if (monomial.degree() < shape.degree) {
        if (!vanishes) terms.emplace_back(fresh(shape.free_below_top), std::move(product));
      } else if (shape.signed_top || keeps_sign) {
        const auto [entry, added] = shared.try_emplace({monomial, shape.signed_top ? signs : 0});
        if (added) entry->second = fresh(false);
        terms.emplace_back(entry->second, std::move(product));
      }
    }
  }
  return f;
}

Program::Function Program::multiple(int unknown, const Piecewise& f) {
  Function result;
  for (const Polynomial& p : f) result.push_back({{unknown, p}});
  return result;
}

void Program::add_objective(const Function& f, std::span<const Int> state, double weight) {
  const Domain& domain = lattice_.domain();
  for (const auto& [unknown, p] : f[domain.position_at(state)]) objective_[unknown] += weight * p.at<double>(state);
}

void Program::add_objective(const Function& f, double weight) {
  for (const auto& terms : f) {
    for (const auto& [unknown, p] : terms) objective_[unknown] += weight;
  }
}

Program::Columns Program::drifts(const Sketch& sketch, Flow& flow, int here) const {
  Columns columns;
  for (const auto& [sign, f] : sketch.drifting) {
    for (auto& [position, landing] : flow.landings) {
      for (const auto& [unknown, p] : f[position]) columns[unknown] += landing.mean(p).scaled(sign);
      for (const auto& [unknown, p] : f[here]) columns[unknown] -= (landing.rate() * p).scaled(sign);
    }
  }
  return columns;
}

void Program::require(const Sketch& sketch) {
  const Condition& condition = sketch.known;
  const Model& model = lattice_.mixer().model();
  Lattice::Drifts known_drifts;
  std::map<std::pair<const Flow*, int>, Columns> unknown_drifts;
  std::vector<std::pair<Polynomial, Columns>> sides;
  const auto left_side = [&](Probe& probe, int position, const Mixture& mixture) {
    Columns columns;
    for (const auto& [sign, f] : sketch.standing) {
      for (const auto& [unknown, p] : f[position]) columns[unknown] += (mixture.total * p).scaled(sign);
    }
    for (const auto& [sign, unknown] : sketch.constants) columns[unknown] += mixture.total.scaled(sign);
    if (sketch.minus_norm) {
      Polynomial& column = columns[*sketch.minus_norm] = -mixture.total;
      for (int k = 0; k < condition.norm_power; ++k) column = column * norm_of_x(model, probe);
    }
    for (const auto& [move, weight] : sketch.drifting.empty() ? std::span<const Mixture::Part>() : mixture.parts) {
      Flow& flow = lattice_.flows().find(probe, *move);
      const auto [entry, added] = unknown_drifts.try_emplace({&flow, position});
      if (added) entry->second = drifts(sketch, flow, position);
      for (const auto& [unknown, drift] : entry->second) columns[unknown] += weight * drift;
    }
    return std::pair(lattice_.left_side(condition, known_drifts, probe, position, mixture), std::move(columns));
  };
  for (const int action : lattice_.cases(condition.conduct)) {
    const auto work = [&](Probe& probe) {
      const auto [position, mixtures] = lattice_.cell(probe, condition.conduct, condition.outside, action);
      sides.clear();
      for (const Mixture& mixture : mixtures) sides.push_back(left_side(probe, position, mixture));
    };
    explore(Region(model), work, [&](const Region& cell) {
      for (const auto& [known, columns] : sides) add_rows(cell, known, columns);
      return std::optional<Test>();
    });
  }
}

/// In the cell's orthant, and less some multiples of its constraints, no coefficient may be negative.
void Program::add_rows(const Region& cell, const Polynomial& known, const Columns& columns) {
  const Orthant orthant(cell);
  std::map<Monomial, Row> rows;
  const auto add = [&](int column, const Polynomial& p, double sign) {
    const auto add_term = [&](Monomial monomial, const Rational& coefficient) {
      if (coefficient.is_zero()) return;
      if (column < 0) rows[monomial].least = -coefficient.to_double();
      if (column >= 0) rows[monomial].entries.emplace_back(column, sign * coefficient.to_double());
    };
    add_term({}, p.constant());
    for (const auto& [monomial, coefficient] : p.terms()) add_term(monomial, coefficient);
  };
  add(-1, orthant.shifted(known), 1);
  for (const auto& [unknown, p] : columns) add(unknown, orthant.shifted(p), 1);
  if (rows.empty()) return;

  std::vector<int> variables;
  for (const auto& [monomial, row] : rows) {
    for (int k = 0; k < monomial.degree(); ++k) variables.push_back(monomial[k]);
  }
  for (const Product& product : products(orthant, rows.rbegin()->first.degree(), variables))
    add(number(0, 0), product.value, -1);
  for (auto& [monomial, row] : rows) {
    if (seen_.insert(row).second) rows_.push_back(std::move(row));
  }
  foster::require(rows_.size() < most_rows, "the linear program is too large");
}

bool Program::solve() {
  std::vector<int> row_indices;
  std::vector<int> column_indices;
  std::vector<double> entries;
  std::vector<double> row_least;
  for (const Row& row : rows_) {
    if (row.entries.empty() && row.least > 0) return false;
    if (row.entries.empty()) continue;
    for (const auto& [column, entry] : row.entries) {
      row_indices.push_back(int(row_least.size()));
      column_indices.push_back(column);
      entries.push_back(entry);
    }
    row_least.push_back(row.least);
  }
  // Clp aborts on a number past 1e25.
  const auto is_ordinary = [](double x) { return std::abs(x) < 1e20; };
  const double largest =
      objective_.empty() ? 0 : std::abs(std::ranges::max(objective_, {}, [](double x) { return std::abs(x); }));
  for (double& weight : objective_) weight /= std::max(1.0, largest / 1e9);
  for (const std::vector<double>* numbers : {&objective_, &entries, &row_least}) {
    if (!std::ranges::all_of(*numbers, is_ordinary)) return false;
  }
  CoinPackedMatrix matrix(true, row_indices.data(), column_indices.data(), entries.data(),
                          CoinBigIndex(entries.size()));
  matrix.setDimensions(int(row_least.size()), int(objective_.size()));

  const Budget& budget = lattice_.mixer().moves().budget();
  static std::mutex clp_has_static_state;
  const std::lock_guard lock(clp_has_static_state);
  ClpSimplex simplex;
  simplex.setLogLevel(0);
  simplex.loadProblem(matrix, least_.data(), most_.data(), objective_.data(), row_least.data(), nullptr);
  simplex.setPrimalTolerance(1e-9);
  simplex.setDualTolerance(1e-9);
  simplex.setMaximumWallSeconds(std::min(1e6, budget.max_seconds - budget.seconds()));
  simplex.dual();
  if (!simplex.isProvenPrimalInfeasible()) simplex.primal();
  budget.check_time();
  solution_.assign(simplex.primalColumnSolution(), simplex.primalColumnSolution() + objective_.size());
  for (std::size_t k = 0; k < solution_.size(); ++k) solution_[k] = std::clamp(solution_[k], least_[k], most_[k]);
  return simplex.isProvenOptimal() && std::ranges::all_of(solution_, [](double x) { return std::abs(x) < 1e30; });
}

Rational Program::value(int unknown) const { return simple_fraction(solution_[unknown]); }

Rational Program::generous(int unknown) const { return Rational(std::ceil(2 * std::abs(solution_[unknown]) + 1)); }

Piecewise Program::value(const Function& f) const {
  Piecewise result;
  for (const auto& terms : f) {
    Polynomial& sum = result.emplace_back();
    for (const auto& [unknown, p] : terms) sum += p.scaled(value(unknown));
  }
  return result;
}

}  // namespace foster
