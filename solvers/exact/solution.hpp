#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <cmath>
#include "lib/base/estimate.hpp"
#include "solvers/exact/truncation.hpp"

namespace foster {

struct Certificate;

enum class Status : std::uint8_t { inconclusive, estimated, certified, unstable };
std::string_view to_string(Status status);

/// Why the truncation stopped growing.
enum class Stop : std::uint8_t {
  met,            // the tolerance
  out_of_time,    //
  out_of_memory,  // or past another limit on size
  stalled,        // the bounds narrow no further
  no_argument,    // nothing bounds the cost beyond the truncation
  fixed,          // by the options
};

std::string_view to_string(Stop stop);

struct SolveOptions {
  double tolerance = 1e-4;    // on the relative error of the cost, and of each value in `at`
  std::vector<Point> at;      // states whose relative values are wanted
  std::vector<Int> box;       // fixes the truncation; see box_with_sides()
  bool tables = false;        // whether to grow further, so that the values of many states settle and not just the cost
  bool relaxation = false;    // whether to find the relaxation time
  double ceiling = infinity;  // it gives up once the truncated cost keeps rising with the box, and is above this
  bool proves = true;         // whether the checker sees the argument; if not, the best status is `estimated`
  Box covers;                 // if not empty, the first truncation holds this
};

struct [[nodiscard]] Solution {
  /// A value with its error.
  struct Figure : Estimate {
    double error = 0;
    double unit = 0;  // a smaller value than this counts as this large

    /// The error over the size of the value; infinite with no value.
    double relative_error() const;
    /// The middle of bounds.
    static Figure between(double lower, double upper, double unit = 0);
  };

  struct Attempt {
    Box box;
    StateIndex states = 0;
    double cost = 0;  // of the truncated model
    double error = 0;

    bool is_known() const { return error <= 0.01 * std::abs(cost); }
  };
  struct Relaxation {
    double time = 0;
    Box box;  // of the chain that it belongs to
  };

  Status status = Status::inconclusive;
  Stop stop = Stop::no_argument;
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
  std::vector<float> distortion;           // for each of its states, the likely relative error of its value
};

}  // namespace foster
