#pragma once

#include <cstdint>
#include <string>

#include "solvers/choice.hpp"

namespace foster {

/// M_s in the step size  eta_s = sqrt(8 ln|A| / T) / M_s.
enum class StepScale : std::uint8_t {
  quadratic,  // 1 + |x|_2^2
  linear,     // 1 + |x|_1
  constant,   // the largest |Q| in the box, under the first policy
  theorem,    // K (1 + |x|_2^2), with K twice what bounds the range of Q(s, .) under the first policy and the best
};
StepScale parse_step_scale(const std::string& name);

struct NpgOptions {
  int iterations = 100;
  StepScale scale = StepScale::quadratic;
  /// The first inner policy, with the threshold and the fallback that define the class. A tenth of the uniform policy
  /// is mixed into any other, since an action of probability 0 could never come back.
  PolicyChoice initial{"uniform"};
  std::vector<Int> box;  // fixes the truncation; see box_with_sides()
};

struct [[nodiscard]] NpgResult {
  Vector costs;              // of each policy evaluated, the first one first; fewer than asked for if time ran out
  double best_in_class = 0;  // on the same box
  double regret = 0;         // the sum of costs less best_in_class
  double bound = 0;          // sqrt(T ln|A| / 2) E*[p_s M_s], which holds if range_ratio is at most 1
  double range_ratio = 0;    // the largest range of Q(s, .) over M_s, in any state and iterate
  Box box;
  StateIndex states = 0;
  PolicyPtr policy;  // the last one evaluated, thresholded; beyond the box its inner policy is the first
  double seconds = 0;
};

/// Natural policy gradient with the exact critic:  pi(a|s) <- pi(a|s) exp(-eta_s Q(s, a)),  normalised, on the inner
/// policy, where Q is that of the thresholded policy. Logits are kept, so no probability underflows for good.
///
/// The box is one on which the costs of the first policy and of the best in the class have settled to 1e-6.
/// Throws OutOfBudget if they do not settle.
NpgResult learn_npg(const Model& model, const NpgOptions& options, const Budget& budget = {});

}  // namespace foster
