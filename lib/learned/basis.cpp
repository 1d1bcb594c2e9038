#include "lib/learned/basis.hpp"

#include <cmath>

namespace foster {

void Basis::evaluate(std::span<const std::int64_t> state, Values& values) const {
  values.y.assign(1, 1);
  values.u.assign(1, 0);
  for (const auto& [parts, scale] : features) {
    double sum = 0;
    for (const int part : parts) sum += double(part_of(state, part));
    values.y.push_back(scale == 0 ? sum : std::exp(-std::min(sum / scale, 100.0)));
    values.u.push_back(scale == 0 ? 1 : values.y.back());
  }
}

void Basis::multiply(const Values& at, std::span<double> out) const {
  for (int k = 0; k < size(); ++k) {
    for (int j = 0; j <= k; ++j) out[product(j, k)] = at.y[j] * at.y[k];
  }
}

void Basis::add_move(std::span<const std::int64_t> move, double rate, std::span<double> moments) const {
  std::vector<double> g{1};
  for (const auto& [parts, scale] : features) {
    double sum = 0;
    for (const int part : parts) sum += double(move[part]);
    g.push_back(scale == 0 ? sum : std::expm1(-sum / scale));
  }
  for (int k = 1; k < size(); ++k) {
    for (int j = 0; j <= k && g[k] != 0; ++j) moments[product(j, k)] += rate * g[j] * g[k];
  }
}

void Basis::prices(const Values& at, std::span<const double> weights, std::span<double> out) const {
  const auto& [y, u] = at;
  out[0] = 1;
  for (int k = 1; k < size(); ++k) {
    out[product(0, k)] = weights[product(0, k)] * u[k];
    for (int j = 1; j <= k; ++j) {
      const double weight = weights[product(j, k)];
      out[product(j, k)] = weight * u[j] * u[k];
      out[product(0, j)] += weight * u[j] * y[k];
      out[product(0, k)] += weight * y[j] * u[k];
    }
  }
}

void Basis::drifts(const Values& at, std::span<const double> moments, std::span<double> out) const {
  const auto& [y, u] = at;
  out[0] = 0;
  for (int k = 1; k < size(); ++k) {
    out[product(0, k)] = u[k] * moments[product(0, k)];
    for (int j = 1; j <= k; ++j)
      out[product(j, k)] = y[j] * out[product(0, k)] + y[k] * out[product(0, j)] + u[j] * u[k] * moments[product(j, k)];
  }
}

}  // namespace foster
