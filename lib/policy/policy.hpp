#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>

#include "lib/cells/landmarks.hpp"

namespace foster {

class Rule;
class StateSpace;

/// What is known of a policy in every state, in a form that proofs can use. Whatever it leaves open, a proof must cover
/// for every choice of allowed actions.
struct Conduct {
  std::shared_ptr<Rule> rule;      // who acts; null if any action may be taken
  std::shared_ptr<Rule> fallback;  // if not null, `rule` is the inner policy under soft thresholding at `level`
  Rational level;
  Box exempt;  // if not empty, any action may be taken within it

  bool is_one_policy() const { return rule && exempt.empty(); }
};

/// A stationary policy for one model, which must outlive it. Policies keep caches, so each thread needs its own.
class Policy {
 public:
  virtual ~Policy() = default;

  /// The probability of each action in a situation: the state, then the observations. Only allowed actions get any.
  /// Throws Fault if the model or the policy misbehaves there.
  virtual void probabilities(std::span<const Int> situation, std::span<double> out) = 0;
  /// Notice that it will be asked about all these states, for a policy that answers faster in batches.
  virtual void anticipate(const StateSpace& /*states*/) {}
  /// Adds the places where the policy is known to change, having been asked about this situation.
  virtual void add_landmarks(std::span<const Int> situation, Landmarks& landmarks) = 0;
  /// A black box knows nothing.
  virtual Conduct conduct() { return {}; }
  /// What policy_from_json() reads back.
  virtual nlohmann::json to_json() const = 0;
};

using PolicyPtr = std::shared_ptr<Policy>;

}  // namespace foster
