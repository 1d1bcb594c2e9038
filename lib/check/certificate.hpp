#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/base/estimate.hpp"
#include "lib/check/domain.hpp"
#include "lib/check/positivity.hpp"
#include "lib/model/state_space.hpp"

namespace foster {

/// What a certificate says of its model.
struct Conclusion {
  Estimate cost;  // only the bounds are used, here and below
  bool infinite = false;
  Estimate growth;
  std::vector<Estimate> at;
  std::optional<Rational> epsilon, constant;  // of a drift
  bool drift_refuted = false;
};

/// Everything needed to prove a Conclusion from a model's text. docs/certificates.md has the theorems, and says which
/// functions, constants and tables each one takes.
struct Certificate {
  enum class Theorem : std::uint8_t { bounds, polynomial_bounds, unstable, drift, no_drift };

  // The question.
  Source model;
  std::vector<std::string> settings;
  std::string measure;              // if not empty, the cost in place of the model's
  std::string policy;               // as JSON; empty for the optimum, or for every policy
  std::optional<double> threshold;  // with no policy: the class
  std::string fallback;             // as JSON
  std::string lyapunov;
  std::vector<Point> at;

  // The argument.
  Theorem theorem = Theorem::bounds;
  std::string best_policy;  // as JSON: the policy, or the inner one, whose cost bounds the optimum from above
  Domain domain;            // closed, and holds the start
  Domain trap;              // closed, and reached by `path`
  std::map<std::string, Piecewise> functions;
  std::map<std::string, Rational> constants;
  std::shared_ptr<const StateSpace> space;
  std::map<std::string, std::vector<double>> tables;          // on `space`
  std::map<std::string, std::vector<Rational>> exact_tables;  // in their place, where doubles are too short
  std::vector<Point> path;                                    // from the start
  std::vector<Point> stride;                                  // on from the path's end, and can be repeated for ever
  std::map<std::string, Proof> proofs;

  Conclusion claimed;
};

/// The text of a certificate file, which docs/certificates.md describes.
std::string write_certificate(const Certificate& certificate);
/// Throws InputError if the text is not a certificate of a known version, and Rejected if a part is malformed.
Certificate read_certificate(const Source& source);

}  // namespace foster
