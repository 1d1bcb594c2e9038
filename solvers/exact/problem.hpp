#pragma once

#include <optional>

#include "lib/check/table.hpp"
#include "solvers/exact/control.hpp"

namespace foster {

/// Whose cost is wanted: a given policy's, the best under a threshold, or with neither the best of all.
struct Problem {
  PolicyPtr policy;
  std::optional<Threshold> threshold;  // only without a policy

  /// All that the policy, or any of the class, may do.
  Conduct conduct() const { return policy ? policy->conduct() : threshold ? threshold->conduct({}) : Conduct(); }
  Actors actors() const { return {policy.get(), threshold ? &*threshold : nullptr}; }
  Control control(const Stencil& stencil) const {
    if (policy) return Control::following(stencil, *policy);
    return threshold ? Control::under(stencil, *threshold) : Control::optimal();
  }
};

}  // namespace foster
