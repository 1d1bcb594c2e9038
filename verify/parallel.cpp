#include "verify/parallel.hpp"

#include <omp.h>

#include <atomic>
#include <exception>

namespace foster {

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) return work(0);  // outside a parallel region, the solvers may use the threads themselves
  std::atomic<std::size_t> first_failure = count;
  std::exception_ptr error;
  const auto attempt = [&](std::size_t index) {
    try {
      if (index < first_failure) work(index);
    } catch (...) {
#pragma omp critical(foster_first_failure)
      if (index < first_failure) {
        first_failure = index;
        error = std::current_exception();
      }
    }
  };
  // The runtime may run tasks in any order, so each draws its index when it starts.
  std::atomic<std::size_t> next = 0;
  const auto run_next = [&] { attempt(next++); };
  if (omp_get_level() > 0) {
#pragma omp taskloop grainsize(1) default(shared)
    for (std::size_t task = 0; task < count; ++task) run_next();
  } else {
    // A thread that runs out of indices waits at the barrier, where it takes on the tasks of nested calls.
#pragma omp parallel for schedule(dynamic)
    for (std::size_t task = 0; task < count; ++task) run_next();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace foster
