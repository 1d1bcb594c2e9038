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
  const auto spawn = [&] {
#pragma omp taskgroup
    for (std::size_t index = 0; index < count; ++index) {
#pragma omp task default(shared) firstprivate(index)
      attempt(index);
    }
  };
  if (omp_get_level() > 0) {
    spawn();
  } else {
#pragma omp parallel
#pragma omp single nowait
    spawn();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace foster
