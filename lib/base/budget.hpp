#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foster {

/// Time, memory or a size limit ran out. Solvers catch it and answer with what they have.
class OutOfBudget : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a piece of work may spend, and where it reports progress. The clock starts at construction.
struct Budget {
  double max_seconds = std::numeric_limits<double>::infinity();
  double max_bytes = default_max_bytes();
  std::function<void(std::string_view)> on_progress;  // may be called from several threads
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  double stated_seconds = 0;  // the user's limit, if this is a share of it

  /// Half the machine's memory.
  static double default_max_bytes();

  double seconds() const;
  bool expired() const { return seconds() >= max_seconds; }
  /// The same budget, but ending once this share of the time now left has passed.
  Budget share(double fraction) const;
  /// Throws OutOfBudget once the time is up.
  void check_time() const;
  /// Throws OutOfBudget if `bytes` is more than the work may hold.
  void check_memory(double bytes) const;
  void progress(std::string_view line) const {
    if (on_progress) on_progress(line);
  }
};

}  // namespace foster
