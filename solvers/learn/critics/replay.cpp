#include "solvers/learn/critics/replay.hpp"

#include <algorithm>
#include <numeric>

namespace foster {
namespace {

/// Past this many, a new situation is left out, with the steps from it and to it.
constexpr int most_situations = 100'000;
/// Replaying stops after this many updates for each new step, or once no value moves.
constexpr double updates_per_step = 60;
constexpr int most_passes = 400;
constexpr double settled = 1e-5;

}  // namespace

Replay::Replay(const Task& task)
    : task_(task),
      actions_(task.model.action_count()),
      trajectory_(task),
      states_(task.model.state_size()),
      situations_(task.model.situation_size()) {}

double Replay::learn(const PolicyPtr& inner) {
  const Stretch stretch = trajectory_.follow(inner);
  take_in(stretch);
  if (gain_ == 0) gain_ = stretch.mean_cost;
  replay(*thresholded(inner, task_.threshold));
  return stretch.mean_cost;
}

void Replay::take_in(const Stretch& stretch) {
  std::vector<int> number(stretch.situations.size());
  for (int s = 0; s < std::ssize(number); ++s) {
    const std::span<const Int> situation = stretch.situations[s];
    number[s] = situations_.size() < most_situations ? situations_.add(situation) : situations_.find(situation);
    if (number[s] == std::ssize(state_of_)) state_of_.push_back(states_.add(situation));
  }
  trials_.resize(situations_.size() * actions_);
  const std::size_t known = values_.size();
  values_.resize(states_.size());
  for (std::size_t entry = 0; entry < stretch.trials.size(); ++entry) {
    const ActionRecord& fresh = stretch.trials[entry];
    const int from = number[entry / actions_];
    if (from < 0 || fresh.count == 0) continue;
    ActionRecord& trial = trials_[from * actions_ + entry % actions_];
    trial.count += fresh.count;
    trial.cost += fresh.cost;
    for (const auto& [next, rate] : fresh.results) {
      const int state = number[next] < 0 ? state_of_[from] : state_of_[number[next]];
      if (state == state_of_[from]) continue;
      // A new state starts from the value of one that led to it.
      if (std::size_t(state) >= known && values_[state] == 0) values_[state] = values_[state_of_[from]];
      trial.add_result(state, rate);
    }
  }
}

/// Each pass moves V(s) by the mean TD error of its steps, with the step size that zeroes it, and the gain by the mean
/// of all.
void Replay::replay(Policy& policy) {
  struct Row : ActionRecord {
    double out = 0;  // the sum of its rates
  };
  std::vector<Row> rows(states_.size());
  Vector probabilities(actions_);
  for (int s = 0; s < situations_.size(); ++s) {
    policy.probabilities(situations_[s], probabilities);
    double visits = 0;
    double tried = 0;
    for (std::size_t a = 0; a < actions_; ++a) {
      const double steps = trials_[s * actions_ + a].count;
      visits += steps;
      tried += probabilities[a] = steps == 0 ? 0 : probabilities[a] + 1e-9;
    }
    Row& row = rows[state_of_[s]];
    row.count += visits;
    for (std::size_t a = 0; a < actions_; ++a) {
      const ActionRecord& trial = trials_[s * actions_ + a];
      if (trial.count == 0 || probabilities[a] < 1e-6 * tried) continue;
      const double weight = visits * probabilities[a] / tried / trial.count;
      row.cost += weight * trial.cost;
      for (const auto& [state, rate] : trial.results) {
        row.add_result(state, weight * rate);
        row.out += weight * rate;
      }
    }
  }
  double entries = 0;
  for (const Row& row : rows) entries += double(row.results.size() + 1);
  const int passes = int(std::clamp(updates_per_step * double(task_.steps) / entries, 4.0, double(most_passes)));
  for (int pass = 0; pass < passes; ++pass) {
    double total_error = 0;
    double total_size = 0;
    double visits = 0;
    for (int k = 0; k < states_.size(); ++k) {
      const int state = pass % 2 == 0 ? k : states_.size() - 1 - k;
      const Row& row = rows[state];
      // A state that the policy hardly leaves, as far as the steps show, has no value to be trusted.
      if (row.out < 1e-4 * row.count || row.count == 0) continue;
      double error = row.cost - gain_ * row.count;
      for (const auto& [next, rate] : row.results) error += rate * (values_[next] - values_[state]);
      values_[state] += error / row.out;
      total_error += error;
      total_size += std::abs(error);
      visits += row.count;
    }
    if (visits == 0) return;
    gain_ += 0.1 * total_error / visits;
    if (total_size < settled * visits * std::max(1.0, std::abs(gain_))) break;
  }
}

void Replay::advantages(int situation, std::span<double> out) const {
  const double here = values_[state_of_[situation]];
  double total = 0;
  double visits = 0;
  for (std::size_t a = 0; a < actions_; ++a) {
    const ActionRecord& trial = trials_[situation * actions_ + a];
    double sum = trial.cost;
    for (const auto& [state, rate] : trial.results) sum += rate * (values_[state] - here);
    out[a] = sum / std::max(trial.count, 1.0);
    total += sum;
    visits += trial.count;
  }
  for (std::size_t a = 0; a < actions_; ++a) out[a] = count(situation, int(a)) == 0 ? 0 : out[a] - total / visits;
}

}  // namespace foster
