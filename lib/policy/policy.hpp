#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>

#include "lib/cells/landmarks.hpp"

namespace foster {

/// A stationary policy for one model, which must outlive it. Policies keep caches, so each thread needs its own.
class Policy {
 public:
  virtual ~Policy() = default;

  /// The probability of each action in a situation: the state, then the observations. Only allowed actions get any.
  /// Throws Fault if the model or the policy misbehaves there.
  virtual void probabilities(std::span<const Int> situation, std::span<double> out) = 0;
  /// Adds the places where the policy is known to change, having been asked about this situation.
  virtual void add_landmarks(std::span<const Int> situation, Landmarks& landmarks) = 0;
  /// Whether it can be known only by asking, so that what it does far out is an assumption.
  virtual bool is_black_box() const { return false; }
  /// What policy_from_json() reads back.
  virtual nlohmann::json to_json() const = 0;
};

using PolicyPtr = std::shared_ptr<Policy>;

}  // namespace foster
