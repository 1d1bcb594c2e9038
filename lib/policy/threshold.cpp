#include "lib/policy/threshold.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace foster {

Threshold::Threshold(const Model& model, double level, PolicyPtr fallback)
    : x_slots_(model.x_slots()), level_(level), fallback_(std::move(fallback)) {
  if (!(level > 0) || !std::isfinite(level)) throw InputError("a threshold must be positive, not {:g}", level);
}

double Threshold::inner_share(std::span<const Int> state) const {
  const double norm = norm_at(x_slots_, state);
  return level_ * norm <= 1 + 1e-15 ? 1 : 1 / (level_ * norm);
}

void Threshold::add_landmarks(std::span<const Int> situation, Landmarks& landmarks) const {
  fallback_->add_landmarks(situation, landmarks);
  for (const int i : x_slots_) {
    landmarks.note(i, 1 / level_);
    landmarks.note(i, -1 / level_);
  }
}

Rational Threshold::exact_level() const { return *Rational::parse(fmt::format("{}", level_)); }

Conduct Threshold::conduct(const Conduct& inner) const {
  const Conduct outer = fallback_->conduct();
  if (!outer.rule || outer.fallback) return {};
  const Rational level = exact_level();
  if (!inner.rule || inner.fallback) return {nullptr, outer.rule, level, outer.exempt};
  return {inner.rule, outer.rule, level, hull(inner.exempt, outer.exempt)};
}

void ThresholdedPolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  inner_->probabilities(situation, out);
  const double share = threshold_.inner_share(situation);
  if (share == 1) return;
  fallback_probabilities_.resize(out.size());
  threshold_.fallback()->probabilities(situation, fallback_probabilities_);
  for (std::size_t a = 0; a < out.size(); ++a) out[a] = share * out[a] + (1 - share) * fallback_probabilities_[a];
}

void ThresholdedPolicy::add_landmarks(std::span<const Int> situation, Landmarks& landmarks) {
  inner_->add_landmarks(situation, landmarks);
  threshold_.add_landmarks(situation, landmarks);
}

nlohmann::json ThresholdedPolicy::to_json() const {
  return {{"kind", "threshold"},
          {"level", threshold_.level()},
          {"inner", inner_->to_json()},
          {"fallback", threshold_.fallback()->to_json()}};
}

}  // namespace foster
