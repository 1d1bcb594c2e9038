#include "solvers/linear/gcr.hpp"

#include <cmath>

namespace foster {

double dot(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum) if (parallel : a.size() > parallel_size)
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

void add_multiple(std::span<double> y, double factor, std::span<const double> x) {
#pragma omp parallel for simd if (parallel : y.size() > parallel_size)
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += factor * x[i];
}

double Gcr::run(const Propose& propose, Vector& x, Vector& residual, double enough, int steps) {
  double length = std::sqrt(dot(residual, residual));
  for (int step = 0; step < steps && length > enough; ++step) {
    if (step == int(directions_.size())) {
      directions_.emplace_back(x.size());
      images_.emplace_back(residual.size());
      image_squares_.emplace_back();
    }
    Vector& z = directions_[step];
    Vector& w = images_[step];
    propose(residual, z, w);
    for (int earlier = 0; earlier < step; ++earlier) {
      const double overlap = dot(w, images_[earlier]) / image_squares_[earlier];
      add_multiple(w, -overlap, images_[earlier]);
      add_multiple(z, -overlap, directions_[earlier]);
    }
    image_squares_[step] = dot(w, w);
    const double multiple = dot(w, residual) / image_squares_[step];
    if (!std::isfinite(multiple)) break;
    add_multiple(x, multiple, z);
    add_multiple(residual, -multiple, w);
    length = std::sqrt(dot(residual, residual));
  }
  return length;
}

}  // namespace foster
