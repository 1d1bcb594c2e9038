#pragma once

#include "lib/check/check.hpp"

namespace foster {

/// The monomials of at most a degree in some variables, in order of degree.
std::vector<Monomial> monomials(const std::vector<int>& variables, int degree);

/// A multiple of a constraint of an orthant, which a proof may subtract any nonnegative amount of.
struct Product {
  std::size_t constraint = 0;
  Monomial factor;
  Polynomial value;
};
/// All of at most a degree, in the variables that the region leaves free and that matter: those of its constraints.
std::vector<Product> products(const Orthant& orthant, int degree, std::vector<int> variables);

/// An unknown amount, between two bounds, of a polynomial in an orthant's coordinates.
struct Unknown {
  Polynomial polynomial;
  Rational least, most;
  Rational objective;
};
struct CellSolution {
  Multipliers multipliers;
  std::vector<Rational> amounts;
};
/// Multipliers that show p + the unknown amounts >= 0, with the greatest objective, if there are any.
std::optional<CellSolution> solve_cell(const Orthant& orthant, const Polynomial& p,
                                       const std::vector<Unknown>& unknowns = {});

/// A split that narrows a variable of p, which sharpens the bounds of a polynomial that is not affine.
std::optional<Test> narrowing_split(const Region& region, const Polynomial& p);

/// Runs `work` on cells that cover a region, leaving out those with no real point. After each run that needed no
/// further split it calls `finish`, which may ask for one. Records the splits in `proof`, if that is not null.
/// Throws Rejected if there are too many cells.
void explore(const Region& region, const std::function<void(Probe&)>& work,
             const std::function<std::optional<Test>(const Region&)>& finish, Proof* proof = nullptr);

/// Throws Rejected if it finds no proof.
Proof prove(const Region& region, const Inequalities& inequalities);

/// Fills in a certificate's proofs, has the checker verify them, and records its conclusion as the claim.
/// Throws Rejected.
void complete(Certificate& certificate, const Budget& budget);

}  // namespace foster
