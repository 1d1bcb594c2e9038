#include "solvers/linear/gcr.hpp"

#include <Eigen/Core>
#include <cmath>

#include "solvers/linear/threads.hpp"

namespace foster {
namespace {

constexpr Eigen::Index block_size = 2048;

/// Calls work(block, sums) for blocks that fit the cache, where block(values) views one, and adds up the sums.
template <class Real, class Work>
Eigen::VectorXd sum_over_blocks(std::size_t size, int count, Work work) {
  const auto blocks = (Eigen::Index(size) + block_size - 1) / block_size;
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(count, blocks);
  share_out(blocks, threads_for(std::int64_t(size)), [&](Eigen::Index first, Eigen::Index end) {
    for (Eigen::Index k = first; k < end; ++k) {
      const auto block = [&](std::vector<Real>& values) {
        return Eigen::Map<Eigen::VectorX<Real>>(&values[k * block_size],
                                                std::min(block_size, Eigen::Index(size) - k * block_size));
      };
      work(block, sums.col(k));
    }
  });
  return sums.rowwise().sum();
}

}  // namespace

template <class Real>
double Gcr<Real>::run(const Propose& propose, double enough, int steps) {
  const std::size_t size = residual.size();
  const auto shorten = [&](Real multiple, Values& image) {
    return std::sqrt(sum_over_blocks<Real>(size, 1, [&](auto block, auto sums) {
      if (multiple != 0) block(residual) -= multiple * block(image);
      sums[0] = block(residual).squaredNorm();
    })[0]);
  };
  double length = shorten(0, residual);
  amounts_.clear();
  for (int count = 0; count < steps && length > enough; ++count) {
    if (count == std::ssize(steps_)) steps_.push_back({Values(size), Values(size)});
    Step& step = steps_[count];
    step.extra = propose(step.direction, step.image);
    const Eigen::VectorXd products = sum_over_blocks<Real>(size, count, [&](auto block, auto sums) {
      for (int k = 0; k < count; ++k) sums[k] = block(step.image).dot(block(steps_[k].image));
    });
    step.overlaps.resize(count);
    for (int k = 0; k < count; ++k) step.overlaps[k] = Real(products[k] / steps_[k].square);
    const Eigen::VectorXd own = sum_over_blocks<Real>(size, 2, [&](auto block, auto sums) {
      for (int k = 0; k < count; ++k) block(step.image) -= Real(step.overlaps[k]) * block(steps_[k].image);
      sums << block(step.image).squaredNorm(), block(step.image).dot(block(residual));
    });
    step.square = own[0];
    const auto multiple = Real(own[1] / own[0]);
    if (!std::isfinite(multiple) || !std::isfinite(step.square)) break;
    amounts_.push_back(multiple);
    length = shorten(multiple, step.image);
  }
  // From amounts of the orthogonal images to amounts of the directions.
  for (int last = int(amounts_.size()) - 1; last > 0; --last) {
    for (int k = 0; k < last; ++k) amounts_[k] -= steps_[last].overlaps[k] * amounts_[last];
  }
  return length;
}

template <class Real>
double Gcr<Real>::extra() const {
  double sum = 0;
  for (std::size_t step = 0; step < amounts_.size(); ++step) sum += amounts_[step] * steps_[step].extra;
  return sum;
}

template class Gcr<float>;
template class Gcr<double>;

}  // namespace foster
