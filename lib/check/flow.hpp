#pragma once

#include <map>
#include <vector>

#include "lib/check/domain.hpp"

namespace foster {

/// A move's transitions, sorted by the piece of a domain that each lands in. It turns polynomials into their drifts.
class Flow {
 public:
  /// The transitions into one piece.
  class Landing {
   public:
    void add(const Move::Transition& transition);
    /// The sum over the transitions of weight * f(jump(x)).
    Polynomial mean(const Polynomial& f);
    const Polynomial& rate() { return moment({}); }

   private:
    const Polynomial& moment(Monomial coordinates);

    std::vector<const Polynomial*> weights_;
    std::vector<std::vector<Polynomial>> changes_;  // jump(x) - x
    std::map<Monomial, Polynomial> moments_;
  };

  std::map<int, Landing> landings;  // by position in the domain

  /// The drift of f from the piece at position `here`.
  Polynomial drift(const Piecewise& f, int here);
};

/// Finds each flow once. The domain must outlive this.
class Flows {
 public:
  explicit Flows(const Domain& domain) : domain_(domain) {}

  /// Throws Rejected if the move can leave the domain from the probe's cell.
  Flow& find(Probe& probe, const Move& move);

 private:
  const Domain& domain_;
  std::map<std::pair<const Move*, std::vector<int>>, Flow> known_;
};

}  // namespace foster
