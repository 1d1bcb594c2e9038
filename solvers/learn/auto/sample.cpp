#include "solvers/learn/auto/sample.hpp"

#include <Eigen/Dense>
#include <algorithm>
#include <numeric>

namespace foster {
namespace {

using Pick = FitSample::Pick;

constexpr double met_states = 2000;
constexpr double imagined_states = 500;
/// Their share of the weight.
constexpr double imagined_share = 0.01;
constexpr double sampled_observations = 1024;

/// About `size` items at most, with weights that stand for them all. The heaviest are sure to be picked.
std::vector<Pick> sample(const std::vector<double>& weights, double size, Random& random) {
  const auto expected = [&](double sure) {
    return std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(),
                                 [&](double w) { return std::min(1.0, w / sure); });
  };
  double sure = std::reduce(weights.begin(), weights.end()) / size;
  for (int round = 0; round < 4; ++round) sure *= expected(sure) / size;
  std::vector<Pick> picks;
  double credit = random.uniform();
  for (int k = 0; k < std::ssize(weights); ++k) {
    credit += std::ssize(weights) <= size ? double(weights[k] > 0) : std::min(1.0, weights[k] / sure);
    if (credit < 1) continue;
    credit -= 1;
    picks.push_back({k, std::ssize(weights) <= size ? weights[k] : std::max(weights[k], sure)});
  }
  return picks;
}

/// What is known of each state, over its observations and actions.
struct Summary {
  std::vector<double> time, cost;  // the cost without what the actions add
  std::vector<int> situation;      // one of each state
  std::vector<double> observed;    // the time under each observation
  double steps = 0;

  Summary(const Experience& experience, const StepLaws& laws)
      : time(experience.states().size()),
        cost(time),
        situation(time.size()),
        observed(experience.observations().size()) {
    for (int s = 0; s < std::ssize(experience.situations()); ++s) {
      const Experience::Situation& here = experience.situations()[s];
      situation[here.state] = s;
      for (const Experience::Tally& tally : here.tallies) {
        time[here.state] += tally.time;
        cost[here.state] += tally.cost - tally.time * laws.cost(experience.points()[s], tally.action);
        observed[here.observation] += tally.time;
        for (const Experience::Tally::Result& result : tally.results) steps += double(result.count);
      }
    }
  }
};

/// The slope of the cost in each part of the state, by least squares.
Eigen::VectorXd cost_slopes(const std::vector<FitSample::State>& states, int parts) {
  Eigen::MatrixXd gram = 1e-9 * Eigen::MatrixXd::Identity(parts + 1, parts + 1);
  Eigen::VectorXd sums = Eigen::VectorXd::Zero(parts + 1);
  Eigen::VectorXd row = Eigen::VectorXd::Ones(parts + 1);
  for (const FitSample::State& state : states) {
    for (int part = 0; part < parts; ++part) row[part] = double(part_of(state.situation, part));
    gram += row * row.transpose();
    sums += state.cost * row;
  }
  return gram.llt().solve(sums);
}

/// Each variable of x gets as many, at distances that are uniform in their logarithm.
void imagine(const Lookahead& rule, int parts, std::int64_t reach, std::vector<FitSample::State>& states,
             Random& random) {
  const Eigen::VectorXd slopes = cost_slopes(states, parts);
  const auto met = int(states.size());
  double total = 0;
  for (const FitSample::State& state : states) total += state.weight;
  std::vector<double> weights(met);
  for (const int i : rule.x) {
    // Only a variable that is not 0 moves, so that the same actions are likely to be allowed.
    for (int k = 0; k < met; ++k) weights[k] = states[k].situation[i] == 0 ? 0 : states[k].weight;
    const double sum = std::reduce(weights.begin(), weights.end());
    for (int made = 0; sum > 0 && made < imagined_states / double(rule.x.size()); ++made) {
      FitSample::State state = states[random.pick<double>(weights, sum)];
      const auto further = std::int64_t(std::pow(double(reach - rule.norm(state.situation) + 1), random.uniform()));
      state.cost += slopes[2 * i + int(state.situation[i] < 0)] * double(further);
      state.situation[i] += state.situation[i] < 0 ? -further : further;
      state.weight = imagined_share * total / imagined_states;
      if (rule.norm(state.situation) <= reach) states.push_back(std::move(state));
    }
  }
}

}  // namespace

FitSample sample_states(const Experience& experience, const StepLaws& laws, const Lookahead& rule, bool has_escaped,
                        Random& random) {
  const Summary summary(experience, laws);
  FitSample result{.observations = sample(summary.observed, sampled_observations, random),
                   .step_time = std::reduce(summary.time.begin(), summary.time.end()) / summary.steps};
  // The root gives the rare, far states a say. Their residuals are larger, which the division below evens out.
  std::vector<double> weights;
  for (int state = 0; state < std::ssize(summary.time); ++state)
    weights.push_back(std::sqrt(summary.time[state]) /
                      (has_escaped ? 1 + double(rule.norm(experience.states()[state])) : 1));
  for (const auto& [state, weight] : sample(weights, met_states, random)) {
    const PointNumbers::Coordinates situation = experience.points()[summary.situation[state]];
    result.states.push_back({{situation.begin(), situation.end()},
                             summary.situation[state],
                             weight,
                             summary.cost[state] / summary.time[state]});
  }
  imagine(rule, 2 * experience.shape().state_inputs, farthest_norm(experience, rule), result.states, random);
  for (FitSample::State& state : result.states) state.weight /= 1 + double(rule.norm(state.situation));
  return result;
}

std::int64_t farthest_norm(const Experience& experience, const Lookahead& rule) {
  std::int64_t farthest = 0;
  for (int s = 0; s < experience.states().size(); ++s) farthest = std::max(farthest, rule.norm(experience.states()[s]));
  return farthest;
}

}  // namespace foster
