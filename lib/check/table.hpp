#pragma once

#include <span>

#include "lib/check/domain.hpp"
#include "lib/check/mixture.hpp"
#include "lib/model/state_space.hpp"
#include "lib/policy/threshold.hpp"

namespace foster {

/// A function that is a table on finitely many states. Beyond the table's box it is a piecewise polynomial, or it takes
/// the value of the nearest state, or it is undefined.
struct TableFunction {
  const StateSpace& space;
  std::span<const double> values;
  const Domain* domain = nullptr;
  const Piecewise* beyond = nullptr;  // on `domain`; its values are rounded toward `side`
  bool clips = false;
  int side = 1;  // 1 for an upper bound, and -1 for a lower
};

/// Who acts: a policy; or the minimiser, alone or as the inner policy under a threshold.
struct Actors {
  Policy* policy = nullptr;
  const Threshold* threshold = nullptr;
};

struct ResidualOptions {
  bool with_cost = true;
  std::span<const double> subtracted;  // from each state's residual, if not empty
  StateIndex skip = no_state;
};

/// Encloses the residual  c + drift of h  at every state of the table. Throws Rejected if some allowed action leads
/// where h is undefined. With `beyond`, only the end on its side holds.
///
/// Each residual is a sum of n rounded products, which errs by less than (n + 32) 2^-52 times the sum of their sizes.
Interval table_residuals(Mixer& mixer, const TableFunction& h, const Actors& actors,
                         const ResidualOptions& options = {});

/// Throws Rejected unless the values are neither so large nor so small that arithmetic on them leaves that bound.
void require_ordinary(std::span<const double> values);

/// Throws Rejected unless the table's states are those of the domain in its box, and the box reaches every piece,
/// so that clipping a state of the domain gives a state of the table in the same piece.
void require_table_fills_domain(const Model& model, const StateSpace& space, const Domain& domain);

/// An upper bound on `side` times the table's value less the polynomial's, over the table.
double excess_over_beyond(const Model& model, const TableFunction& h);

}  // namespace foster
