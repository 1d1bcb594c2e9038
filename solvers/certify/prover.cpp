#include "solvers/certify/prover.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/certify/simplex.hpp"

namespace foster {
namespace {

constexpr std::size_t most_cells = 40'000;
constexpr int most_narrowings = 2'000;

/// The leaf that shows a region to be empty, if it has no real point.
std::optional<ProofNode> emptiness(const Region& region) {
  if (region.is_plainly_empty()) return ProofNode{.empty = true};
  if (region.bands().size() < 2) return std::nullopt;
  const std::optional<CellSolution> solution = solve_cell(Orthant(region), Polynomial(-1));
  if (!solution) return std::nullopt;
  return ProofNode{.empty = true, .multipliers = {solution->multipliers}};
}

/// Leaves room for a later checker whose rounding is a little coarser.
void loosen(Estimate& bounds) {
  if (!bounds.lower || !bounds.upper) return;
  const double slack = 1e-3 * (*bounds.upper - *bounds.lower);
  bounds = {.lower = *bounds.lower - slack, .upper = *bounds.upper + slack};
}

}  // namespace

std::vector<Monomial> monomials(const std::vector<int>& variables, int degree) {
  std::vector<Monomial> all(1);
  for (std::size_t k = 0; k < all.size() && all[k].degree() < degree; ++k) {
    for (const int variable : variables) {
      if (all[k].degree() == 0 || variable <= all[k][0]) all.push_back(all[k] * Monomial(variable));
    }
  }
  return all;
}

std::vector<Product> products(const Orthant& orthant, int degree, std::vector<int> variables) {
  for (const Polynomial& constraint : orthant.constraints())
    std::ranges::copy(Formula(constraint).variables(), std::back_inserter(variables));
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  const std::vector<Monomial> factors = monomials(variables, degree - 1);
  std::vector<Product> result;
  for (std::size_t k = 0; k < orthant.constraints().size(); ++k) {
    for (const Monomial factor : factors)
      result.push_back({k, factor, Polynomial(factor, 1) * orthant.constraints()[k]});
  }
  return result;
}

std::optional<CellSolution> solve_cell(const Orthant& orthant, const Polynomial& p,
                                       const std::vector<Unknown>& unknowns) {
  Polynomial known = p;
  int degree = p.degree();
  std::vector<int> variables = Formula(p).variables();
  for (const Unknown& unknown : unknowns) {
    known += unknown.polynomial.scaled(unknown.least);
    degree = std::max(degree, unknown.polynomial.degree());
    std::ranges::copy(Formula(unknown.polynomial).variables(), std::back_inserter(variables));
  }
  const std::vector<Product> multiples = products(orthant, degree, variables);
  const std::size_t columns = multiples.size() + unknowns.size();

  // One row for each monomial: what is subtracted must not exceed the known coefficient.
  std::map<Monomial, std::size_t> row_of;
  std::vector<std::vector<Rational>> rows;
  std::vector<Rational> bounds;
  const auto add_column = [&](std::size_t column, const Polynomial& subtracted) {
    const auto entry = [&](Monomial monomial) -> Rational& {
      const auto [found, added] = row_of.try_emplace(monomial, rows.size());
      if (added) {
        rows.emplace_back(columns + 1);
        bounds.push_back(known.coefficient(monomial));
      }
      return rows[found->second][column];
    };
    entry({}) = subtracted.constant();
    for (const auto& [monomial, coefficient] : subtracted.terms()) entry(monomial) = coefficient;
  };
  add_column(columns, known);
  for (std::size_t k = 0; k < multiples.size(); ++k) add_column(k, multiples[k].value);
  std::vector<Rational> objective(columns);
  for (std::size_t k = 0; k < unknowns.size(); ++k) {
    add_column(multiples.size() + k, -unknowns[k].polynomial);
    objective[multiples.size() + k] = unknowns[k].objective;
    rows.emplace_back(columns + 1)[multiples.size() + k] = 1;
    bounds.push_back(unknowns[k].most - unknowns[k].least);
  }
  for (std::vector<Rational>& row : rows) row.pop_back();

  const std::optional<std::vector<Rational>> x = maximise_exactly(rows, bounds, objective);
  if (!x) return std::nullopt;
  CellSolution solution{Multipliers(orthant.constraints().size())};
  for (std::size_t k = 0; k < multiples.size(); ++k)
    solution.multipliers[multiples[k].constraint] += Polynomial(multiples[k].factor, (*x)[k]);
  for (std::size_t k = 0; k < unknowns.size(); ++k)
    solution.amounts.push_back(unknowns[k].least + (*x)[multiples.size() + k]);
  return solution;
}

std::optional<Test> narrowing_split(const Region& region, const Polynomial& p) {
  if (p.degree() < 2) return std::nullopt;
  // Far out the top degree rules, so what most needs narrowing is a wide range, or an open one that starts near 0.
  const auto vagueness = [&](int variable) {
    const Range& range = region.box()[variable];
    const double near = std::abs(double(range.clip(0))) + 1;
    return range.is_bounded() ? double(range.size() - 1) / (near + double(range.size())) / 4 : 1 / std::log2(near + 1);
  };
  const int variable = std::ranges::max(Formula(p).variables(), {}, vagueness);
  const Range& range = region.box()[variable];
  if (range.is_bounded()) return Test::at_least(variable, range.min + range.size() / 2);
  if (std::abs(range.clip(0)) > (Int(1) << 40)) return std::nullopt;
  return Test::at_least(variable,
                        range.has_min() ? range.min + std::abs(range.min) + 1 : range.max - std::abs(range.max));
}

void explore(const Region& region, const std::function<void(Probe&)>& work,
             const std::function<std::optional<Test>(const Region&)>& finish, Proof* proof) {
  const auto record = [proof](ProofNode node) {
    if (proof != nullptr) proof->push_back(std::move(node));
  };
  std::vector<Region> open{region};
  const auto split = [&](const Region& whole, const Test& test) {
    record({.split = test});
    Region holding = whole;
    holding.restrict(test, true);
    if (std::optional<ProofNode> empty = emptiness(holding)) {
      record(std::move(*empty));
      return false;
    }
    open.emplace_back(whole).restrict(test, false);
    return true;
  };
  for (std::size_t cells = 0; !open.empty(); ++cells) {
    require(cells < most_cells && open.size() < most_cells / 10, "there are too many cells");
    Region cell = std::move(open.back());
    open.pop_back();
    for (bool settled = false; !settled;) {
      if (std::optional<ProofNode> empty = emptiness(cell)) {
        record(std::move(*empty));
        break;
      }
      settled = true;
      std::optional<Probe> probe;
      probe.emplace(cell, [&](const Test& test) {
        settled = false;
        return split(probe->region(), test);
      });
      work(*probe);
      if (!settled) {
        cell = probe->region();
      } else if (const std::optional<Test> test = finish(cell)) {
        settled = false;
        cell.restrict(*test, split(cell, *test));
      }
    }
  }
}

Proof prove(const Region& region, const Inequalities& inequalities) {
  Proof proof;
  std::vector<Polynomial> needed;
  int narrowings = 0;
  const auto prove_cell = [&](const Region& cell) -> std::optional<Test> {
    ProofNode leaf{.multipliers = std::vector<Multipliers>(needed.size())};
    const std::optional<Orthant> orthant = needed.empty() ? std::nullopt : std::optional(Orthant(cell));
    for (std::size_t k = 0; k < needed.size(); ++k) {
      const Polynomial shifted = orthant->shifted(needed[k]);
      if (orthant->least(shifted) >= Rational()) continue;
      if (const std::optional<CellSolution> solution = solve_cell(*orthant, shifted)) {
        leaf.multipliers[k] = solution->multipliers;
        continue;
      }
      std::optional<Test> test = narrowing_split(cell, shifted);
      require(test && ++narrowings < most_narrowings, "an inequality fails on some cell");
      return test;
    }
    if (std::ranges::all_of(leaf.multipliers, &Multipliers::empty)) leaf.multipliers.clear();
    proof.push_back(std::move(leaf));
    return std::nullopt;
  };
  explore(
      region, [&](Probe& probe) { needed = inequalities(probe); }, prove_cell, &proof);
  return proof;
}

void complete(Certificate& certificate, const Budget& budget) {
  budget.progress("checking the proof");
  certificate.proofs.clear();
  const auto find = [&](const std::string& name, const Region& region,
                        const Inequalities& inequalities) -> const Proof& {
    return certificate.proofs[name] = prove(region, inequalities);
  };
  certificate.claimed = conclude(certificate, budget, find);
  loosen(certificate.claimed.cost);
  loosen(certificate.claimed.growth);
  std::ranges::for_each(certificate.claimed.at, loosen);
}

}  // namespace foster
