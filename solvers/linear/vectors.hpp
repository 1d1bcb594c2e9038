#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "solvers/linear/threads.hpp"

namespace foster {

/// Calls work(i) for each i below `count`, on all threads and in no order.
template <class Work>
void for_each_index(std::size_t count, Work work) {
  share_out(count, threads_for(std::int64_t(count)), [&work](std::size_t first, std::size_t end) {
    const Work own = work;
#pragma omp simd
    for (std::size_t i = first; i < end; ++i) own(i);
  });
}

/// The sum of term(i) for each i below `count`, on all threads.
template <class Term>
double sum_of(std::size_t count, Term term) {
  const auto sums =
      results_of_parts(count, threads_for(std::int64_t(count)), [&term](std::size_t first, std::size_t end) {
        const Term own = term;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (std::size_t i = first; i < end; ++i) sum += own(i);
        return sum;
      });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

inline double largest_size(std::span<const double> x) {
  return std::ranges::max(
      results_of_parts(x.size(), threads_for(std::ssize(x)), [x](std::size_t first, std::size_t end) {
        double largest = 0;
#pragma omp simd reduction(max : largest)
        for (std::size_t i = first; i < end; ++i) largest = std::max(largest, std::abs(x[i]));
        return largest;
      }));
}

/// y += factor * x
inline void add_multiple(std::span<double> y, double factor, std::span<const double> x) {
  for_each_index(y.size(), [=](std::size_t i) { y[i] += factor * x[i]; });
}

inline std::pair<double, double> mean_and_deviation(std::span<const double> x) {
  const double mean = sum_of(x.size(), [=](std::size_t i) { return x[i]; }) / double(x.size());
  const double squares = sum_of(x.size(), [=](std::size_t i) { return (x[i] - mean) * (x[i] - mean); });
  return {mean, std::sqrt(squares / double(x.size()))};
}

}  // namespace foster
