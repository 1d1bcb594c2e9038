#pragma once

#include <vector>

#include "lib/cells/moves.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

/// One way to act on a cell: each move is taken with probability weight / total. All are positive on the cell.
struct Mixture {
  struct Part {
    const Move* move = nullptr;
    Polynomial weight;
  };
  std::vector<Part> parts;
  Polynomial total{1};
  bool is_corner = false;  // its moves only enclose true ones, so their weights may be negative
  bool attainable = true;  // false if it only encloses what policies do, as though they could pick the observation
};

/// A model's moves, as a policy mixes them.
class Mixer {
 public:
  Mixer(const Model& model, const Budget& budget, Expander::Detail detail = Expander::Detail::outcomes);

  const Model& model() const { return moves_.model(); }
  Moves& moves() { return moves_; }
  /// The mixer for cells that may be unbounded: this one, unless the model may have open laws.
  Mixer& for_cells();
  /// The mixer whose rounded draws are variables.
  Mixer& given_draws();
  /// The mixer that rounds no law, for the states of a finite model.
  Mixer& true_laws();
  /// Whether any draw met so far is rounded or open.
  bool has_tails() const { return !moves_.rounded_laws().empty() || moves_.open_laws().are_met; }
  const std::vector<Model::JointObservation>& observations() const { return observations_; }

  /// Mixtures such that whatever the conduct does on the probe's cell is an average of them.
  std::vector<Mixture> mixtures(Probe& probe, const Conduct& conduct);
  /// The same for one action, in a model with no observations: none if it is not allowed.
  std::vector<Mixture> mixtures(Probe& probe, int action);

 private:
  Mixer& in_detail(std::unique_ptr<Mixer>& other, Expander::Detail detail);
  std::vector<Mixture> following(Probe& probe, Rule* rule);
  std::vector<Mixture> every_choice(Probe& probe);

  Moves moves_;
  bool pins_open_laws_;
  std::unique_ptr<Mixer> for_cells_, given_draws_, true_laws_;
  std::vector<Model::JointObservation> observations_;
};

/// Throws Rejected unless the formula is a polynomial.
const Polynomial& polynomial_of(const Formula& formula);

}  // namespace foster
