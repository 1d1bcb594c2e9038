#include "lib/sim/batch_means.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace foster {
namespace {

constexpr std::int64_t stored_batches = 100;
constexpr std::size_t interval_batches = 30;

}  // namespace

Estimate mean_interval(std::span<const double> samples, double confidence) {
  if (samples.empty()) return {};
  const auto n = double(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / n;
  if (samples.size() == 1) return {.value = mean};
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  const double t = boost::math::quantile(boost::math::students_t(n - 1), (1 + confidence) / 2);
  const double half_width = t * std::sqrt(squares / (n - 1) / n);
  return {mean, mean - half_width, mean + half_width};
}

BatchMeans::BatchMeans(std::int64_t steps) : steps_(steps) {}

void BatchMeans::open_batch() {
  batches_.emplace_back();
  batch_end_ = std::max(seen_ + 1, steps_ * std::int64_t(batches_.size()) / stored_batches);
}

std::vector<BatchMeans::Batch> BatchMeans::merged(std::size_t first, std::size_t count) const {
  const std::size_t available = batches_.size() - first;
  std::vector<Batch> result(std::min(count, available));
  for (std::size_t i = 0; i < available; ++i) {
    Batch& into = result[i * result.size() / available];
    into.cost += batches_[first + i].cost;
    into.time += batches_[first + i].time;
  }
  return result;
}

Estimate BatchMeans::cost(double confidence) const {
  if (batches_.empty() || diverges()) return {};
  const std::size_t warm_up = batches_.size() / 10;
  const Batch total = merged(warm_up, 1).front();
  const std::vector<Batch> batches = merged(warm_up, interval_batches);
  // The delta method: ratio + (cost - ratio time) / mean time has the ratio's mean and variance.
  const double ratio = total.cost / total.time;
  std::vector<double> samples(batches.size());
  std::ranges::transform(batches, samples.begin(), [&](const Batch& batch) {
    return ratio + (batch.cost - ratio * batch.time) * double(batches.size()) / total.time;
  });
  return mean_interval(samples, confidence);
}

Estimate BatchMeans::growth(double confidence) const {
  // Differences within disjoint pairs are independent for a random walk, where overlapping ones are not.
  const std::vector<Batch> batches = merged(0, stored_batches / 2);
  std::vector<double> slopes;
  for (std::size_t i = 0; i + 1 < batches.size(); i += 2) {
    const Batch& early = batches[i];
    const Batch& late = batches[i + 1];
    slopes.push_back((late.cost / late.time - early.cost / early.time) / ((early.time + late.time) / 2));
  }
  return mean_interval(slopes, confidence);
}

bool BatchMeans::diverges() const {
  const std::vector<double> tenths = profile(10);
  if (!std::ranges::all_of(tenths, [](double mean) { return std::isfinite(mean); })) return true;
  if (tenths.size() < 10) return false;
  const Estimate slope = growth(0.999);
  if (std::abs(tenths.back() - tenths.front()) <= 1e-9 * std::abs(tenths.back())) return false;  // rounding
  if (slope.lower && (*slope.lower > 0 || *slope.upper < 0)) return true;
  // Slow or curved growth: a stationary run puts its tenths this nearly in order once in 10,000 times.
  int inversions = 0;
  for (std::size_t i = 0; i < tenths.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) inversions += tenths[j] >= tenths[i] ? 1 : 0;
  }
  return inversions <= 3;
}

std::vector<double> BatchMeans::profile(int parts) const {
  std::vector<double> means;
  for (const Batch& batch : merged(0, parts)) means.push_back(batch.cost / batch.time);
  return means;
}

}  // namespace foster
