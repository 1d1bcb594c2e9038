#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lib/base/estimate.hpp"
#include "solvers/exact/truncation.hpp"

namespace foster {

struct Certificate;

enum class Status : std::uint8_t { inconclusive, estimated, certified, unstable };
std::string_view to_string(Status status);

struct SolveOptions {
  double tolerance = 1e-4;    // on the error of the cost and of each value in `at`, over max(1, |value|)
  std::vector<Point> at;      // states whose relative values are wanted
  std::vector<Int> box;       // fixes the truncation; see box_with_sides()
  bool tables = false;        // whether to grow further, so that the values of many states settle and not just the cost
  bool relaxation = false;    // whether to find the relaxation time
  double ceiling = infinity;  // an estimate is given up once its cost keeps rising with the box, and is above this
};

struct [[nodiscard]] Solution {
  /// A value with its likely error.
  struct Figure : Estimate {
    double error = 0;

    /// The error over max(1, |value|); infinite with no value.
    double relative_error() const;
    /// The middle of proved bounds.
    static Figure between(double lower, double upper);
  };
  struct Attempt {
    Box box;
    StateIndex states = 0;
    double cost = 0;  // of the truncated model
  };
  struct Relaxation {
    double time = 0;
    Box box;  // of the chain that it belongs to
  };

  Status status = Status::inconclusive;
  bool converged = false;
  Figure cost;
  Estimate growth;  // of the cost, per unit of time, when it is unstable
  std::vector<Figure> at;
  std::optional<Relaxation> relaxation;
  std::string note;  // why it stopped short, and what was seen
  std::vector<Attempt> attempts;
  double seconds = 0;
  std::shared_ptr<const Certificate> certificate;  // of whatever is proved
  PolicyPtr best_policy;  // of a search for the best: the one whose cost the upper bound is for

  std::shared_ptr<Truncation> truncation;  // the last that was solved, if any
  std::vector<float> distortion;  // for each of its states, the likely error of its value, over max(1, |value|)
};

}  // namespace foster
