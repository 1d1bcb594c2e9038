#include "lib/base/budget.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace foster {

double Budget::default_max_bytes() { return 0.5 * double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGE_SIZE)); }

double Budget::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Budget Budget::share(double fraction) const {
  Budget part = *this;
  part.max_seconds = seconds() + fraction * (max_seconds - seconds());
  part.stated_seconds = std::max(stated_seconds, max_seconds);
  return part;
}

void Budget::check_time() const {
  if (expired())
    throw OutOfBudget(fmt::format("the time limit of {:g} s ran out", std::max(stated_seconds, max_seconds)));
}

void Budget::check_memory(double bytes) const {
  if (bytes > max_bytes) throw OutOfBudget(fmt::format("the memory limit of {:.3g} GB is too small", max_bytes / 1e9));
}

}  // namespace foster
