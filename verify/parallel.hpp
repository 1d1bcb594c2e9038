#pragma once

#include <cstddef>
#include <functional>

namespace foster {

/// Starts work(0), ..., work(count - 1) in order on OpenMP threads. A call from within `work` shares those threads.
/// After an exception no later index is started, and that of the least index is thrown again.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace foster
