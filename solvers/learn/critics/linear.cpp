// Least-squares TD gives V = w . phi, and a least-squares fit of c + drift of V gives Q - V = u_a . psi for each
// action.
#include <Eigen/Dense>

#include "solvers/learn/critics/trajectory.hpp"

namespace foster {
namespace {

/// What is kept of the equations for V from one policy to the next.
constexpr double memory = 0.7;
constexpr double ridge = 1e-6;
/// The weight, in steps, of the belief that a feature does not matter.
constexpr double prior = 1e-2;

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A sum of lists of features, which stays sparse.
class FeatureSum {
 public:
  explicit FeatureSum(int size) : place_(size, -1) {}
  void add(const Features::List& list, double factor) {
    for (const auto& [index, value] : list) {
      if (place_[index] < 0) place_[index] = int(std::ssize(entries_));
      if (place_[index] == std::ssize(entries_)) entries_.push_back({index, 0});
      entries_[place_[index]].value += factor * value;
    }
  }
  /// Gives the sum, and starts again.
  void take(Features::List& out) {
    out.clear();
    for (const Features::Entry& entry : entries_) {
      place_[entry.index] = -1;
      if (entry.value != 0) out.push_back(entry);
    }
    entries_.clear();
  }

 private:
  std::vector<int> place_;
  Features::List entries_;
};

void add_product(RowMatrix& sum, const Features::List& rows, const Features::List& columns, double factor) {
  for (const auto& [row, left] : rows) {
    double* entries = sum.row(row).data();
    for (const auto& [column, right] : columns) entries[column] += factor * left * right;
  }
}

class LinearCritic : public Critic {
 public:
  explicit LinearCritic(const Task& task)
      : task_(task),
        features_(task.model),
        trajectory_(task),
        actions_(task.model.action_count()),
        values_(features_.value_count()),
        td_(RowMatrix::Zero(values_, values_ + 1)),
        td_gram_(RowMatrix::Zero(values_, values_)),
        scores_(RowMatrix::Zero(features_.action_count(), actions_)),
        q_(scores_) {
    const int size = features_.action_count();
    task.budget.check_memory(8.0 * actions_ * size * (size + values_));
    grams_.assign(actions_, RowMatrix::Zero(size, size));
    drifts_.assign(actions_, RowMatrix::Zero(size, values_ + 1));
  }

  double evaluate() override {
    const Stretch stretch = trajectory_.follow(inner());
    td_ *= memory;
    td_gram_ *= memory;
    take_in(stretch);
    const Eigen::VectorXd weights = value_weights();
    for (int a = 0; a < actions_; ++a) {
      const Eigen::VectorXd right = drifts_[a] * weights - gain_ * grams_[a].col(0);
      Eigen::MatrixXd gram = grams_[a];
      gram.diagonal().array() += ridge * gram.diagonal().array() + prior;
      q_.col(a) = gram.llt().solve(right);
    }
    if (!q_.allFinite()) throw OutOfBudget("the linear critic's equations are singular");
    return stretch.mean_cost;
  }

  void q(std::span<const Int> situation, std::span<double> out) override {
    Features::List list;
    features_.of_action(situation, list);
    Eigen::Map<Eigen::RowVectorXd> result(out.data(), actions_);
    result.setZero();
    for (const auto& [index, value] : list) result += value * q_.row(index);
  }

  void descend(double step) override { scores_ -= step * q_; }

  PolicyPtr inner() override {
    const auto policy = std::make_shared<SoftmaxPolicy>(task_.model, task_.first, task_.scale);
    policy->set_weights({scores_.data(), scores_.data() + scores_.size()});
    return policy;
  }

 private:
  /// The drifts of the features under an action do not depend on the policy, so every step so far counts toward Q.
  /// The cost is one more column. Each step is weighted by 1 / (1 + |x|_2^2), since its noise grows with |x|.
  void take_in(const Stretch& stretch) {
    const std::vector<int> x_slots = task_.model.x_slots();
    std::vector<Features::List> of_value(stretch.situations.size());
    for (int s = 0; s < stretch.situations.size(); ++s) features_.of_value(stretch.situations[s], of_value[s]);
    FeatureSum of_trial(values_ + 1);
    FeatureSum of_situation(values_ + 1);
    Features::List own;
    Features::List change;
    for (int s = 0; s < stretch.situations.size(); ++s) {
      const double weight = 1 / StateScale().at(x_slots, stretch.situations[s]);
      features_.of_action(stretch.situations[s], own);
      double visits = 0;
      for (int a = 0; a < actions_; ++a) {
        const Stretch::Trial& trial = stretch.trials[std::size_t(s) * actions_ + a];
        if (trial.count == 0) continue;
        double total = 0;
        for (const auto& [next, rate] : trial.results) {
          if (next == s) continue;
          of_trial.add(of_value[next], rate);
          total += rate;
        }
        of_trial.add(of_value[s], -total);
        of_trial.take(change);
        change.push_back({values_, trial.cost});
        add_product(grams_[a], own, own, weight * trial.count);
        add_product(drifts_[a], own, change, weight);
        of_situation.add(change, 1);
        visits += trial.count;
      }
      of_situation.take(change);
      add_product(td_, of_value[s], change, 1);
      add_product(td_gram_, of_value[s], of_value[s], visits);
    }
  }

  /// Solves  E[phi (c + drift of V - gain)] = 0.  The constant feature has no drift, so the gain takes its place, and a
  /// slight discount settles the features that repeat one another. The result ends in a 1, for the cost.
  Eigen::VectorXd value_weights() {
    Eigen::MatrixXd left = -td_.leftCols(values_);
    left.diagonal().array() += 1e-9 * td_gram_.diagonal().array() + 1e-3;
    left.col(0) = td_gram_.col(0);
    Eigen::VectorXd weights(values_ + 1);
    weights << left.partialPivLu().solve(td_.col(values_)), 1;
    gain_ = std::exchange(weights[0], 0);
    return weights;
  }

  const Task& task_;
  Features features_;
  Trajectory trajectory_;
  int actions_, values_;

  double gain_ = 0;
  RowMatrix td_, td_gram_;                 // sums of phi (drift of phi, c) and of phi phi
  std::vector<RowMatrix> grams_, drifts_;  // for each action, of psi psi and of psi (drift of phi, c)
  RowMatrix scores_, q_;                   // a column for each action
};

}  // namespace

std::unique_ptr<Critic> make_linear_critic(const Task& task) { return std::make_unique<LinearCritic>(task); }

}  // namespace foster
