#include "solvers/linear/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <ctime>

namespace foster {
namespace {

constexpr double noticeable_seconds = 5e-4;
/// After threads have lost time, they rest for this many times as long.
constexpr double rest_factor = 10;

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

}  // namespace

int threads_for(std::int64_t states) {
  return states > parallel_size && omp_in_parallel() == 0 ? omp_get_max_threads() : 1;
}

void run_parts(int parts, const std::function<void(int)>& work) {
  thread_local double resting_until = 0;
  const double started = omp_get_wtime();
  if (started < resting_until) {
    for (int part = 0; part < parts; ++part) work(part);
    return;
  }
  double in_turn = 0;  // the time that one thread would have taken
#pragma omp parallel for schedule(static) reduction(+ : in_turn)
  for (int part = 0; part < parts; ++part) {
    const double before = thread_seconds();
    work(part);
    in_turn += thread_seconds() - before;
  }
  const double now = omp_get_wtime();
  const double lost = now - started - in_turn;
  if (lost > noticeable_seconds) resting_until = now + std::min(rest_factor * lost, 1.0);
}

}  // namespace foster
