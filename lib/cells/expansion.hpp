#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lib/cells/symbolic.hpp"
#include "lib/model/law.hpp"

namespace foster {

/// All that can happen in one step under one action, on one cell.
struct Expansion {
  struct Branch {
    SymbolicState state;
    Formula weight;  // a probability or a rate, positive on the whole cell
  };
  Formula cost;  // per slot or per unit of time, with the expected costs of events
  std::vector<Branch> branches;
};

/// Runs a model's events on symbolic states.
class Expander {
 public:
  enum class Detail : std::uint8_t {
    outcomes,  // every branch is an affine map of the lattice, within the ranges of the state
    mean,      // only the mean of the next state is right, which spares the product of independent arrivals
    // Like `outcomes`, but given the value of each rounded draw, which is a variable of the region. What no such
    // draw can affect is left out: the state's cost and, in continuous time, the other events.
    given_draws,
  };

  explicit Expander(const Model& model);

  /// Throws Fault if the model misbehaves on the cell, and OutOfBudget past limits::outcomes.
  Expansion expand(Probe& probe, int action, Detail detail);

  /// The laws met so far that are not exact.
  std::vector<const FiniteLaw*> rounded_laws() const;

 private:
  class Step;

  const Model* model_;
  std::size_t blind_from_ = 0;  // from this event on, none reads the state
  std::map<std::pair<const Draw*, std::vector<Rational>>, FiniteLaw> laws_;
};

}  // namespace foster
