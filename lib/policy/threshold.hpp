#pragma once

#include <optional>
#include <vector>

#include "lib/policy/policy.hpp"

namespace foster {

/// Soft thresholding: an inner policy acts with probability min(1, 1 / (level |x|_1)), and `fallback` otherwise.
class Threshold {
 public:
  /// Throws InputError unless the level is positive.
  Threshold(const Model& model, double level, PolicyPtr fallback);

  double level() const { return level_; }
  /// As the decimal that it prints as.
  Rational exact_level() const;
  const PolicyPtr& fallback() const { return fallback_; }
  double inner_share(std::span<const Int> state) const;
  void add_landmarks(std::span<const Int> situation, Landmarks& landmarks) const;
  Conduct conduct(const Conduct& inner) const;

 private:
  std::vector<int> x_slots_;
  double level_;
  PolicyPtr fallback_;
};

class ThresholdedPolicy : public Policy {
 public:
  ThresholdedPolicy(PolicyPtr inner, Threshold threshold)
      : inner_(std::move(inner)), threshold_(std::move(threshold)) {}

  void probabilities(std::span<const Int> situation, std::span<double> out) override;
  void add_landmarks(std::span<const Int> situation, Landmarks& landmarks) override;
  void anticipate(const StateSpace& states) override {
    inner_->anticipate(states);
    threshold_.fallback()->anticipate(states);
  }
  const PolicyPtr& inner() const { return inner_; }
  Conduct conduct() override { return threshold_.conduct(inner_->conduct()); }
  nlohmann::json to_json() const override;

 private:
  PolicyPtr inner_;
  Threshold threshold_;
  std::vector<double> fallback_probabilities_;
};

/// The inner policy itself if there is no threshold.
inline PolicyPtr thresholded(PolicyPtr inner, const std::optional<Threshold>& threshold) {
  return threshold ? std::make_shared<ThresholdedPolicy>(std::move(inner), *threshold) : inner;
}

}  // namespace foster
