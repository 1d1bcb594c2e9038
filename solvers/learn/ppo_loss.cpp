#include "solvers/learn/ppo_loss.hpp"

#include <algorithm>
#include <cmath>

namespace foster {
namespace {

constexpr int absent = -1;

struct Spread {
  double mean = 0;
  double deviation = 0;  // never zero
};

Spread advantage_spread(std::span<const Rollout::Sample> samples, std::span<const int> batch) {
  const auto size = double(batch.size());
  double total = 0;
  for (const int k : batch) total += samples[k].advantage;
  const double mean = total / size;
  double squares = 0;
  for (const int k : batch) squares += (samples[k].advantage - mean) * (samples[k].advantage - mean);
  return {mean, std::sqrt(squares / (size - 1)) + 1e-8};
}

}  // namespace

PpoLoss::PpoLoss(const Environment::Shape& shape, const PpoOptions& options)
    : clip_(options.clip),
      value_weight_(options.value_weight),
      centre_(options.centre_advantages),
      row_of_input_(options.rollout + 1, absent),
      inputs_(options.minibatch, shape.inputs),
      logit_slopes_(options.minibatch, shape.actions),
      value_slopes_(options.minibatch, 1),
      probabilities_(shape.actions) {}

void PpoLoss::gather(const Rollout& rollout, std::span<const int> batch) {
  for (const int k : batch) row_of_input_[rollout.samples()[k].input] = absent;
  inputs_.resize(int(batch.size()));
  int rows = 0;
  for (const int k : batch) {
    const int input = rollout.samples()[k].input;
    if (row_of_input_[input] != absent) continue;
    std::ranges::copy(rollout.inputs()[input], inputs_[rows].begin());
    row_of_input_[input] = rows++;
  }
  inputs_.resize(rows);
  for (Matrix* slopes : {&logit_slopes_, &value_slopes_}) {
    slopes->resize(rows);
    std::fill_n(slopes->data(), std::size_t(rows) * slopes->stride(), 0.F);
  }
}

double PpoLoss::differentiate(const Rollout& rollout, std::span<const int> batch, Network& actor, Network& critic) {
  gather(rollout, batch);
  const Matrix& logits = actor.forward(inputs_);
  const Matrix& values = critic.forward(inputs_);
  const Spread spread = advantage_spread(rollout.samples(), batch);
  const double share = 1 / double(batch.size());

  double loss = 0;
  for (const int k : batch) {
    const Rollout::Sample& sample = rollout.samples()[k];
    if (sample.is_cut) continue;
    const int row = row_of_input_[sample.input];

    masked_softmax(logits[row], rollout.allowed(k), probabilities_);
    const double advantage = (sample.advantage - (centre_ ? spread.mean : 0)) / spread.deviation;
    const double ratio = probabilities_[sample.action] / sample.probability;
    const double unclipped = ratio * advantage;
    const double clipped = std::clamp(ratio, 1 - clip_, 1 + clip_) * advantage;
    loss += std::max(unclipped, clipped);
    // The slope of r in logit a is r (1[a is the action] - p[a]). Where the clip binds, the loss is flat.
    const double slope = unclipped >= clipped ? share * unclipped : 0;
    const std::span<float> slopes = logit_slopes_[row];
    for (int a = 0; a < std::ssize(slopes); ++a) {
      slopes[a] += float(slope * (double(a == sample.action) - probabilities_[a]));
    }

    const double error = values[row][0] - sample.target;
    loss += value_weight_ * error * error;
    value_slopes_[row][0] += float(share * 2 * value_weight_ * error);
  }
  actor.backward(inputs_, logit_slopes_);
  critic.backward(inputs_, value_slopes_);
  return share * loss;
}

}  // namespace foster
