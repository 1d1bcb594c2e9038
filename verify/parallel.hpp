#pragma once

#include <cstddef>
#include <functional>

namespace foster {

/// Calls work(0), ..., work(count - 1) on OpenMP threads. A call from within `work` shares the same threads.
/// After an exception no later index is started, and that of the least index is thrown again.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace foster
