#pragma once

#include "solvers/certify/drift.hpp"

namespace foster {

/// The drift of the untruncated model at the states of a box.
struct DriftProfile {
  Vector worst;              // the greatest drift where |x|_1 is 0, 1, ...; minus infinity if there is no such state
  std::vector<Point> where;  // a state that attains it
  bool whole = false;        // whether the box holds every reachable state
  bool past_landmarks = true;
  std::vector<std::pair<double, double>> far;  // |x|_1 and the drift, at FarStates
};
DriftProfile drift_profile(const Model& model, const Problem& problem, const DriftOptions& options,
                           const Budget& budget);

/// Reads epsilon off the slope of that profile, and tests it at the far states. The best status is `estimated`.
DriftResult estimate_drift(const Model& model, const Problem& problem, const DriftOptions& options,
                           const Budget& budget);

/// The model with the Lyapunov function in its graph.
std::pair<Model, Expression> with_lyapunov(Model model, const std::string& lyapunov);

}  // namespace foster
