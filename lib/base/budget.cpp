#include "lib/base/budget.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "lib/base/control_group.hpp"

namespace foster {

namespace {

/// What the process takes besides its data: stacks, code not yet read in, and the allocator's slack.
constexpr double overhead_bytes = 2.5e7;

double read_resident_bytes() {
  std::ifstream pages("/proc/self/statm");
  double all = 0;
  double resident = 0;
  pages >> all >> resident;
  return resident * double(sysconf(_SC_PAGE_SIZE));
}

/// How long work has to stop in good order, before a pulse stops it.
constexpr double grace_seconds = 0.25;

thread_local PulseScope* innermost_scope = nullptr;

}  // namespace

std::atomic<bool> interrupted = false;

struct Budget::MemoryWatch {
  double limit = 0;
  std::atomic<double> due = 0;  // the next reading, in the budget's seconds
  std::atomic<bool> is_past = false;

  bool check(double now) {
    if (is_past || now < due) return is_past;
    due = now + 0.02;
    if (read_resident_bytes() <= limit) return false;
    malloc_trim(0);
    if (read_resident_bytes() > limit) is_past = true;
    return is_past;
  }
};

PulseScope::PulseScope(const Budget& budget) : budget_(budget), outer_(std::exchange(innermost_scope, this)) {}

PulseScope::~PulseScope() { innermost_scope = outer_; }

void pulse(int work) {
  PulseScope* scope = innermost_scope;
  if (scope == nullptr) return;
  scope->work_ += work;
  if (scope->work_ < 1000) return;
  scope->work_ = 0;
  const Budget& budget = scope->budget_;
  if (!budget.expired()) return;
  scope->expired_at_ = std::min(scope->expired_at_, budget.seconds());
  if (budget.seconds() > scope->expired_at_ + grace_seconds || (budget.watch && budget.watch->is_past))
    budget.check_time();
}

double Budget::default_max_bytes() {
  static const double machine = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGE_SIZE));
  static const double bytes = 0.5 * std::min(machine, control_group_memory("/proc/self/cgroup", "/sys/fs/cgroup"));
  return bytes;
}

double Budget::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool Budget::expired() const {
  const double now = seconds();
  if (watch && watch->check(now)) {
    if (shortage) shortage->memory = true;
    return true;
  }
  if (!interrupted && now < max_seconds) return false;
  record_lack_of_time();
  return true;
}

bool Budget::is_out_of_time() const { return interrupted || seconds() >= max_seconds; }

void Budget::record_lack_of_time() const {
  if (shortage) (has_own_limit && !interrupted ? shortage->own_time : shortage->time) = true;
}

Budget Budget::recording() const {
  Budget copy = *this;
  copy.shortage = std::make_shared<Shortage>();
  return copy;
}

void Budget::watch_memory() {
  watch = std::make_shared<MemoryWatch>();
  watch->limit = read_resident_bytes() + max_bytes + overhead_bytes;
}

Budget Budget::at_most(double more_seconds) const {
  Budget part = *this;
  part.max_seconds = std::min(max_seconds, seconds() + more_seconds);
  if (part.max_seconds < max_seconds) {
    part.stated_seconds = more_seconds;
    part.has_own_limit = true;
  }
  return part;
}

Budget Budget::share(double fraction) const {
  Budget part = *this;
  part.max_seconds = seconds() + fraction * (max_seconds - seconds());
  if (stated_seconds == 0) part.stated_seconds = max_seconds;
  return part;
}

std::string Budget::why_expired() const {
  if (interrupted) return "it was interrupted";
  if (watch && watch->is_past) return "the memory limit was reached";
  return fmt::format("the time limit of {:g} s ran out", stated_seconds > 0 ? stated_seconds : max_seconds);
}

void Budget::check_time() const {
  if (expired()) throw OutOfBudget(why_expired());
}

void Budget::check_memory(double bytes) const {
  if (bytes <= max_bytes) return;
  if (shortage) shortage->memory = true;
  throw OutOfBudget(fmt::format("the memory limit of {:.0f} MB is too small", max_bytes / (1 << 20)));
}

}  // namespace foster
