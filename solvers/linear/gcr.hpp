#pragma once

#include <functional>
#include <vector>

namespace foster {

/// Generalised conjugate residuals for A x = b: each step adds the multiple of a proposed direction that shortens
/// the residual most, given all the directions so far. The proposals need not come from a linear map.
template <class Real>
class Gcr {
 public:
  using Values = std::vector<Real>;
  /// Writes a direction z for the residual, and its image A z. Gives one extra entry of z.
  using Propose = std::function<double(Values& z, Values& image)>;

  /// b - A x. Set it to b before a run.
  Values residual;

  /// Starts from x = 0, and goes on until the residual's length is at most `enough` or the steps are used up.
  /// Gives that length.
  double run(const Propose& propose, double enough, int steps);

  /// An entry of x. The directions are combined in doubles, since rounding a smooth x would leave a rough residual.
  double solution(std::size_t i) const {
    double sum = 0;
    for (std::size_t step = 0; step < amounts_.size(); ++step) sum += amounts_[step] * steps_[step].direction[i];
    return sum;
  }
  double extra() const;

 private:
  struct Step {
    Values direction;
    Values image;  // less the `overlaps` times those before, which leaves it orthogonal to them
    double extra = 0;
    double square = 0;
    std::vector<double> overlaps;
  };
  std::vector<Step> steps_;
  std::vector<double> amounts_;
};

}  // namespace foster
