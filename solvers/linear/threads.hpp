#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace foster {

/// Work on fewer states stays on one thread, where it is done sooner.
inline constexpr int parallel_size = 100'000;

/// How many parts to cut the work on this many states into.
int threads_for(std::int64_t states);

/// Calls work(part) for each part, on a thread of its own. While other programs hold the cores, waiting for a thread
/// costs more than it saves, so the parts then run in turn. The work must not throw.
void run_parts(int parts, const std::function<void(int)>& work);

/// Cuts 0..count into `parts` and calls work(first, end) for each. Item i goes to part i * parts / count.
template <class Index, class Work>
void share_out(Index count, int parts, Work work) {
  if (parts == 1) return work(Index(0), count);
  const auto start = [&](int part) { return Index((std::int64_t(count) * part + parts - 1) / parts); };
  run_parts(parts, [&](int part) { work(start(part), start(part + 1)); });
}

/// The same, for work that gives a result. Gives one for each part.
template <class Index, class Work>
auto results_of_parts(Index count, int parts, Work work) {
  std::vector<decltype(work(count, count))> results(parts);
  share_out(count, parts, [&](Index first, Index end) {
    if (first < end) results[std::int64_t(first) * parts / std::int64_t(count)] = work(first, end);
  });
  return results;
}

}  // namespace foster
