#pragma once

#include <nlohmann/json_fwd.hpp>

#include "lib/learned/basis.hpp"
#include "lib/sim/environment.hpp"

namespace foster {

/// Throws InputError unless the value is a whole number.
std::int64_t whole_input(double value);

/// Sorts the situations, for each action, into contexts in which that action has one law.
struct Contexts {
  struct Node {
    int input = -1;          // negative in a leaf
    std::int64_t limit = 0;  // values up to this go to the node `next`, and the rest to the one after it
    int next = 0;            // in a leaf, the number of the context
  };
  std::vector<Node> nodes;  // the root of each action's tree comes first

  int of(std::span<const std::int64_t> situation, int action) const {
    const Node* node = &nodes[action];
    while (node->input >= 0) node = &nodes[node->next + int(situation[node->input] > node->limit)];
    return node->next;
  }
};

/// A rule that looks one step ahead: it takes the action of least cost plus drift of V, under laws that were learned.
/// It serves one thread at a time.
class Lookahead {
 public:
  Contexts contexts;
  Basis basis;
  std::vector<std::vector<double>> moments;  // of each context's law
  std::vector<double> weights;               // of V
  std::vector<int> x;                        // the variables of the vector x
  std::int64_t radius = 0;                   // where |x|_1 is beyond this, V is |x|_2^2, which gives MaxWeight

  /// The weights of |x|_2^2.
  std::vector<double> squared_norm() const;
  std::int64_t norm(std::span<const std::int64_t> state) const;

  /// Prepares score() and best_action() for a state, at which it gives the features.
  const Basis::Values& look_from(std::span<const std::int64_t> state);
  double score(int context);
  /// The first allowed action of least score.
  int best_action(std::span<const std::int64_t> situation, std::span<const std::uint8_t> allowed);

  /// 1 for that action, given an environment's observation. Throws InputError unless that is made of whole numbers.
  void probabilities(std::span<const double> observation, std::span<const std::uint8_t> allowed, std::span<double> out);

  nlohmann::json to_json() const;
  /// Throws InputError, or the JSON library's errors, unless it is a sound rule for an environment of this shape.
  static Lookahead from_json(const nlohmann::json& json, const Environment::Shape& shape);

 private:
  Basis::Values values_;
  std::vector<double> prices_;
  std::vector<std::pair<std::int64_t, double>> scores_;  // of each context, and the look at which it was found
  std::int64_t looks_ = 0;
};

}  // namespace foster
