#include "solvers/learn/auto/value_fit.hpp"

#include <Eigen/Dense>
#include <algorithm>
#include "lib/base/budget.hpp"
#include "solvers/learn/auto/sample.hpp"

namespace foster {
namespace {

constexpr int most_iterations = 8;
constexpr int most_halvings = 2;
constexpr double least_correlation = -0.2;
constexpr double ridge = 1e-10;
/// In steps, of the discounting where MaxWeight diverges.
constexpr double horizon = 1000;

using Pick = FitSample::Pick;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The moments of the rule's law in the state that it looks from, over the observations.
void mean_moments(const Experience& experience, Lookahead& rule, const FitSample::State& state,
                  const std::vector<FitSample::Pick>& observations, Eigen::VectorXd& moments) {
  std::vector<std::int64_t> situation = state.situation;
  std::vector<Pick> shares;  // of the contexts
  double total = 0;
  for (const auto& [observation, weight] : observations) {
    pulse(1 + experience.shape().actions / 16);
    std::ranges::copy(experience.observations()[observation], situation.begin() + experience.shape().state_inputs);
    const int met = experience.points().find(situation);
    const int action = rule.best_action(situation, *experience.situations()[met < 0 ? state.like : met].allowed);
    const int context = rule.contexts.of(situation, action);
    const auto share = std::ranges::find(shares, context, &Pick::number);
    (share == shares.end() ? shares.emplace_back(Pick{context}) : *share).weight += weight;
    total += weight;
  }
  moments.setZero();
  for (const auto& [context, weight] : shares)
    moments += weight / total * Eigen::Map<const Eigen::VectorXd>(rule.moments[context].data(), moments.size());
}

/// cost + drift of V = gain,  at a sample of the states, as weighted least squares in the weights of V and the gain.
/// The drifts are means under the learned laws, so the residuals carry no sampling noise to bias the fit.
class BellmanEquations {
 public:
  BellmanEquations(const Experience& experience, FitSample sample, int products)
      : experience_(experience),
        sample_(std::move(sample)),
        left_(std::ssize(sample_.states), products),
        right_(left_.rows()) {}

  /// With a horizon in steps, V is discounted. Any policy then has one, however it diverges.
  void set_horizon(double steps) { discount_ = 1 / (steps * sample_.step_time); }

  /// Sets the equations up for the rule's policy, and gives the root mean square residual of its V.
  ///
  /// A policy that diverges solves them too, with a V that falls as the cost rises. Under a stable one their covariance
  /// is half the asymptotic variance of the cost. So a V that runs against the cost gets an infinite residual.
  double follow(Lookahead& rule) {
    Eigen::VectorXd moments(left_.cols());
    Eigen::VectorXd products(left_.cols());
    Eigen::VectorXd values(left_.rows());
    const Eigen::Map<const Eigen::VectorXd> weights(rule.weights.data(), left_.cols());
    for (int k = 0; k < left_.rows(); ++k) {
      const FitSample::State& state = sample_.states[k];
      const Basis::Values& at = rule.look_from(state.situation);
      mean_moments(experience_, rule, state, sample_.observations, moments);
      rule.basis.drifts(at, std::span(moments.data(), moments.size()), std::span(&left_(k, 0), moments.size()));
      rule.basis.multiply(at, std::span(products.data(), products.size()));
      const double root = std::sqrt(state.weight);
      left_.row(k) = root * (left_.row(k) - discount_ * products.transpose());
      left_(k, 0) = -root;  // the gain takes the place of V's constant
      right_[k] = -root * (state.cost + moments[0]);
      values[k] = root * products.dot(weights);
    }
    const Eigen::VectorXd unit = left_.col(0).normalized();
    const auto centred = [&](const Eigen::VectorXd& vector) -> Eigen::VectorXd {
      return vector - unit.dot(vector) * unit;
    };
    if (centred(values).normalized().dot(centred(-right_).normalized()) < least_correlation) return infinity;
    return centred(left_ * weights - right_).norm() / left_.col(0).norm();
  }

  std::vector<double> solve() const {
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(left_.cols(), left_.cols());
    gram.selfadjointView<Eigen::Lower>().rankUpdate(left_.transpose());
    gram.diagonal() = (1 + ridge) * gram.diagonal().array() + std::numeric_limits<double>::min();
    Eigen::VectorXd weights = gram.selfadjointView<Eigen::Lower>().llt().solve(left_.transpose() * right_);
    weights[0] = 0;
    return {weights.begin(), weights.end()};
  }

 private:
  const Experience& experience_;
  FitSample sample_;
  double discount_ = 0;
  RowMatrix left_;
  Eigen::VectorXd right_;
};

struct Fit {
  std::vector<double> weights;
  double residual = infinity;
};

/// Policy iteration from the policy that is greedy for `start`, for as long as the residual falls.
Fit iterate(BellmanEquations& equations, Lookahead& rule, const std::vector<double>& start) {
  Fit fit{rule.weights = start};
  equations.follow(rule);
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    rule.weights = equations.solve();
    double residual = equations.follow(rule);
    for (int halving = 0; halving < most_halvings && !(residual < fit.residual); ++halving) {
      std::ranges::transform(fit.weights, rule.weights, rule.weights.begin(),
                             [](double a, double b) { return (a + b) / 2; });
      residual = equations.follow(rule);
    }
    if (!(residual < fit.residual)) break;
    const bool has_settled = residual > 0.98 * fit.residual;
    fit = {rule.weights, residual};
    if (has_settled) break;
  }
  return fit;
}

}  // namespace

void fit_values(const Experience& experience, const StepLaws& laws, bool maxweight_is_stable, Lookahead& rule,
                Random& random) {
  BellmanEquations equations(experience, sample_states(experience, laws, rule, !maxweight_is_stable, random),
                             rule.basis.products());
  std::vector<std::vector<double>> starts{rule.squared_norm()};
  if (rule.weights != starts[0]) starts.push_back(rule.weights);
  if (!maxweight_is_stable) equations.set_horizon(horizon);
  Fit best{starts[0]};
  for (const std::vector<double>& start : starts) {
    Fit fit = iterate(equations, rule, start);
    if (fit.residual < best.residual) best = std::move(fit);
  }
  rule.weights = best.weights;
}

}  // namespace foster
