#pragma once

#include <optional>
#include <string>

#include "solvers/exact/problem.hpp"

namespace foster {

/// A policy as a user names it.
struct PolicyChoice {
  std::string name = "optimal";  // "optimal", a rule, or the path of a saved policy
  std::optional<double> threshold;
  std::string fallback = "maxweight";
  PolicyPtr given;  // if not null, the policy itself, of which `name` only tells
};

/// The file that a saved policy's name stands for. The folder of an earlier --out stands for the policy in it.
std::string policy_path(const std::string& name);

/// What the exact solvers take: `optimal` stays something to find, in the threshold's class if there is one.
/// Throws InputError for an unknown name or a bad file.
Problem choose_problem(const Model& model, const PolicyChoice& choice, const Budget& budget = {});

/// A policy that can be asked about any state. For `optimal` this solves, and throws OutOfBudget if that fails.
PolicyPtr choose_policy(const Model& model, const PolicyChoice& choice, const Budget& budget = {});

}  // namespace foster
