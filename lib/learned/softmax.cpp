#include "lib/learned/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lib/base/estimate.hpp"
#include "lib/learned/network_policy.hpp"

namespace foster {
namespace {

constexpr double forbidden = -infinity;

}  // namespace

double StateScale::at(std::span<const int> x_slots, std::span<const Int> state) const {
  double sum = 1;
  for (const int i : x_slots) {
    const double size = std::abs(double(state[i]));
    sum += power == 0 ? 0 : power == 1 ? size : size * size;
  }
  return factor * sum;
}

void tilt(std::span<double> probabilities, std::span<const double> logits) {
  const double highest = std::ranges::max(logits);
  const double uniform = 1 / double(std::ssize(logits) - std::ranges::count(logits, forbidden));
  double total = 0;
  for (std::size_t a = 0; a < logits.size(); ++a)
    total += probabilities[a] =
        (0.9 * probabilities[a] + 0.1 * uniform) * (logits[a] == highest ? 1 : std::exp(logits[a] - highest));
  for (double& probability : probabilities) probability /= total;
}

SoftmaxPolicy::SoftmaxPolicy(const Model& model, PolicyPtr first, StateScale scale)
    : model_(model), x_slots_(model.x_slots()), first_(std::move(first)), scale_(scale), mask_(model) {}

SoftmaxPolicy::SoftmaxPolicy(const Model& model, PolicyPtr first, const nlohmann::json& json)
    : SoftmaxPolicy(model, std::move(first), StateScale{json.at("scale").at("power"), json.at("scale").at("factor")}) {
  if (scale_.power < 0 || scale_.power > 2 || !(scale_.factor > 0)) throw InputError("the scale is out of range");
  if (json.contains("weights")) set_weights(json.at("weights"));
  if (json.contains("actor")) set_network(Actor::from_json(json.at("actor")), json.at("factor"));
}

void SoftmaxPolicy::set_weights(std::vector<double> weights) {
  if (!features_) features_.emplace(model_);
  if (std::ssize(weights) !=
      std::int64_t(features_->position_count()) * features_->context_count() * model_.action_count())
    throw InputError("the weights do not fit the model");
  weights_ = std::move(weights);
}

void SoftmaxPolicy::set_network(Actor actor, double factor) {
  actor_ = fitted(model_, std::move(actor));
  network_factor_ = factor;
}

void SoftmaxPolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  const std::size_t actions = out.size();
  logits_.assign(actions, 0);
  if (features_) features_->combine(weights_, situation, logits_);
  if (actor_) {
    inputs_.assign(situation.begin(), situation.end());
    const std::span<const float> outputs = actor_->outputs(inputs_);
    const double factor = network_factor_ * StateScale().at(x_slots_, situation);
    for (std::size_t a = 0; a < actions; ++a) logits_[a] += factor * outputs[a];
  }
  const double scale = scale_.at(x_slots_, situation);
  const std::span<const std::uint8_t> allowed = mask_.at(situation);
  for (std::size_t a = 0; a < actions; ++a) {
    logits_[a] /= scale;
    if (!std::isfinite(logits_[a])) throw InputError("a score overflows in the state {}", model_.describe(situation));
    if (allowed[a] == 0) logits_[a] = forbidden;
  }
  first_->probabilities(situation, out);
  tilt(out, logits_);
}

nlohmann::json SoftmaxPolicy::to_json() const {
  nlohmann::json json{{"kind", "softmax"},
                      {"first", first_->to_json()},
                      {"scale", {{"power", scale_.power}, {"factor", scale_.factor}}}};
  if (features_) json["weights"] = weights_;
  if (actor_) json.update({{"actor", actor_->to_json()}, {"factor", network_factor_}});
  return json;
}

}  // namespace foster
