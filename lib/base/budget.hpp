#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "lib/base/estimate.hpp"

namespace foster {

/// Time, memory or a size limit ran out. Solvers catch it and answer with what they have.
class OutOfBudget : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a piece of work may spend, and where it reports progress. The clock starts at construction.
struct Budget {
  double max_seconds = infinity;
  double max_bytes = default_max_bytes();
  std::function<void(std::string_view)> on_progress;  // may be called from several threads
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  double stated_seconds = 0;  // the user's limit, if this is a share of it
  struct MemoryWatch;
  std::shared_ptr<MemoryWatch> watch;  // shared by all copies, so that they expire together and for good

  /// The limits that have changed the course of the work.
  struct Shortage {
    std::atomic<bool> time = false;      // the whole budget's, or an interruption
    std::atomic<bool> own_time = false;  // one that the work set itself, with at_most()
    std::atomic<bool> memory = false;

    /// Whether more of the whole budget might have given another result.
    bool is_outer() const { return time || memory; }
  };
  std::shared_ptr<Shortage> shortage;  // if not null, all copies record here
  bool has_own_limit = false;          // max_seconds comes from at_most()

  /// Half the memory of the machine, or of the process's control group if that has less.
  static double default_max_bytes();

  double seconds() const;
  bool expired() const;
  bool is_out_of_time() const;
  /// For work that gives up early because its time is short.
  void record_lack_of_time() const;
  /// The same budget, with a record of shortages of its own.
  Budget recording() const;
  /// The same budget, but ending within this many seconds from now.
  Budget at_most(double more_seconds) const;
  /// The same budget, but ending once this share of the time now left has passed.
  Budget share(double fraction) const;
  /// "the time limit of 5 s ran out", or another cause.
  std::string why_expired() const;
  /// From now on the budget also expires once the whole process has grown by more than max_bytes. That catches what
  /// the estimates given to check_memory() miss.
  void watch_memory();
  /// Throws OutOfBudget once it has expired.
  void check_time() const;
  /// Throws OutOfBudget if `bytes` is more than the work may hold.
  void check_memory(double bytes) const;
  void progress(std::string_view line) const {
    if (on_progress) on_progress(line);
  }
};

/// Lends a budget to the pulses of this thread, while it lives.
class PulseScope {
 public:
  explicit PulseScope(const Budget& budget);
  ~PulseScope();
  PulseScope(const PulseScope&) = delete;
  PulseScope& operator=(const PulseScope&) = delete;

 private:
  friend void pulse(int work);
  const Budget& budget_;
  PulseScope* outer_;
  int work_ = 0;
  double expired_at_ = infinity;
};

/// For inner loops that have no budget at hand, and that an odd model can make very long. Throws OutOfBudget if that of
/// the innermost PulseScope expired some time ago, and the work has not stopped by itself. `work` is in microseconds,
/// roughly; the clock is read once in a thousand.
void pulse(int work = 1);

/// While this is set, every budget has expired. A signal handler may set it.
extern std::atomic<bool> interrupted;

}  // namespace foster
