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
    Formula weight;          // a probability or a rate, positive on the whole cell
    bool is_signed = false;  // it stands for an open law, so its weight has any sign and its state may be out of range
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
    // Like `outcomes`, but an open law is replaced by signed weights with its first `open_moments` moments.
    moments,
    // Like `outcomes`, but a wide law that reads the state is two values with its mean and about its variance.
    sketch,
    // Like `outcomes`, but no law is rounded. The values past which an event acts alike are taken together.
    true_laws,
  };

  /// A law is open on a cell if its parameter takes infinitely many values there, as that of binomial(x, p) does.
  struct OpenLaws {
    bool are_met = false;
    double mean = 0;          // each has a mean of at most this times 1 + |s|_1 + the draws before it
    std::vector<bool> slots;  // that their draws can change
  };
  static constexpr int open_moments = 3;

  explicit Expander(const Model& model);

  /// Throws Fault if the model misbehaves on the cell, and OutOfBudget past limits::outcomes.
  Expansion expand(Probe& probe, int action, Detail detail);

  /// The laws met so far that are not exact.
  std::vector<const FiniteLaw*> rounded_laws() const;
  const OpenLaws& open_laws() const { return open_laws_; }

 private:
  class Step;

  const Model* model_;
  std::size_t blind_from_ = 0;  // from this event on, none reads the state
  std::map<std::tuple<const Draw*, std::vector<Rational>, bool>, FiniteLaw> laws_;
  OpenLaws open_laws_;
};

}  // namespace foster
