// Least-squares TD for V = y' W y, with y the position's features.
//
// A step d of y changes V by 2 y' W d + d' W d. Taken from single steps, that is mostly the noise of arrivals times a
// slope that grows with x. So the means of d, of d d' and of the cost are first fitted by least squares on the
// context's features, for each action and from every step so far, and the TD errors are taken with those. Q - V is then
// bilinear in position and context.
#include <Eigen/Dense>

#include "solvers/learn/critics/trajectory.hpp"

namespace foster {
namespace {

/// What is kept of the equations for V from one policy to the next.
constexpr double memory = 0.5;
/// About this many situations of a stretch enter them.
constexpr double situations_used = 3000;
constexpr double ridge = 1e-3;
/// The weight, in steps, of the belief that a feature of the context does not matter.
constexpr double prior = 10;

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The place of y_i y_j among the products. Since y_0 is 1, they hold the constant and the linear terms too.
int pair_index(int i, int j) { return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j); }

/// Calls visit(place, value) for each product of two entries.
template <class Visit>
void for_each_product(const Features::List& list, Visit visit) {
  for (auto a = list.begin(); a != list.end(); ++a) {
    for (auto b = list.begin(); b <= a; ++b) visit(pair_index(a->index, b->index), a->value * b->value);
  }
}

class LinearCritic : public LearnedCritic {
 public:
  explicit LinearCritic(const Task& task)
      : task_(task),
        features_(task.model),
        trajectory_(task),
        random_(task.seed, 2),
        actions_(task.model.action_count()),
        positions_(features_.position_count()),
        contexts_(features_.context_count()),
        products_(pair_index(positions_, 0)),
        td_(RowMatrix::Zero(products_, products_ + 1)),
        scores_(RowMatrix::Zero(positions_ * contexts_, actions_)),
        q_(scores_) {
    task.budget.check_memory(8.0 * actions_ * contexts_ * (contexts_ + 2 * products_));
    grams_.assign(actions_, RowMatrix::Zero(contexts_, contexts_));
    sums_ = means_ = std::vector<RowMatrix>(actions_, RowMatrix::Zero(contexts_, products_));
  }

  double evaluate() override {
    const Stretch stretch = trajectory_.follow(inner());
    fit_steps(stretch);
    add_td_equations(stretch);
    take_up(value_weights());
    find_q(weights_);
    if (!q_.allFinite()) throw OutOfBudget("the linear critic's equations are singular");
    return stretch.mean_cost;
  }

  void q(std::span<const Int> situation, std::span<double> out) override {
    std::ranges::fill(out, 0);
    features_.combine({q_.data(), std::size_t(q_.size())}, situation, out);
  }

  void descend(double step) override { scores_ -= step * q_; }

  PolicyPtr inner() override {
    const auto policy = std::make_shared<SoftmaxPolicy>(task_.model, task_.first, task_.scale);
    policy->set_weights({scores_.data(), scores_.data() + scores_.size()});
    return policy;
  }

 private:
  /// Fits the products of (1, d), with the cost in the place of the constant.
  void fit_steps(const Stretch& stretch) {
    Features::List context;
    Features::List here;
    Features::List there;
    Features::List step;
    Eigen::VectorXd change = Eigen::VectorXd::Zero(positions_);
    for (int s = 0; s < stretch.situations.size(); ++s) {
      features_.context(stretch.situations[s], context);
      features_.position(stretch.situations[s], here);
      for (int a = 0; a < actions_; ++a) {
        const ActionRecord& trial = stretch.trials[std::size_t(s) * actions_ + a];
        if (trial.count == 0) continue;
        for (const auto& [p, z] : context) {
          sums_[a](p, 0) += z * trial.cost;
          for (const auto& [other, value] : context) grams_[a](p, other) += trial.count * z * value;
        }
        for (const ActionRecord::Result& result : trial.results) {
          features_.position(stretch.situations[result.target], there);
          for (const auto& [i, y] : there) change[i] += y;
          for (const auto& [i, y] : here) change[i] -= y;
          step.assign(1, {0, 1});
          for (int i = 1; i < positions_; ++i) {
            if (change[i] != 0) step.push_back({i, std::exchange(change[i], 0)});
          }
          for_each_product(step, [&](int place, double product) {
            for (const auto& [p, z] : context) sums_[a](p, place) += place == 0 ? 0 : z * result.rate * product;
          });
        }
      }
    }
    for (int a = 0; a < actions_; ++a)
      means_[a] = (grams_[a] + prior * RowMatrix::Identity(contexts_, contexts_)).llt().solve(sums_[a]);
  }

  /// Sums each product of y times (the gain's 1, minus the drift of each other product, the cost), under the policy.
  void add_td_equations(const Stretch& stretch) {
    const double keep = stretch.situations.size() <= situations_used ? 1 : situations_used / double(task_.steps);
    td_ *= memory;
    Features::List context;
    Features::List here;
    Eigen::RowVectorXd mean(products_);
    Eigen::RowVectorXd row(products_ + 1);
    for (int s = 0; s < stretch.situations.size(); ++s) {
      double visits = 0;
      for (int a = 0; a < actions_; ++a) visits += stretch.trials[std::size_t(s) * actions_ + a].count;
      const double chance = std::min(1.0, keep * visits);
      if (random_.uniform() >= chance) continue;
      features_.context(stretch.situations[s], context);
      features_.position(stretch.situations[s], here);
      mean.setZero();
      for (int a = 0; a < actions_; ++a) {
        const double probability = stretch.probabilities[std::size_t(s) * actions_ + a];
        for (const auto& [p, z] : context) mean += probability * z * means_[a].row(p);
      }
      row << -mean, mean[0];
      row[0] = 1;
      for (const auto& [i, y] : std::span(here).subspan(1)) {
        for (int k = 1; k < positions_; ++k) row[pair_index(i, k)] -= (i == k ? 2 : 1) * y * mean[pair_index(k, 0)];
      }
      const double weight = visits / chance;
      for_each_product(here, [&](int place, double product) { td_.row(place) += weight * product * row; });
    }
  }

  /// The weight of each product in V, with the gain first. A slight discount settles those that repeat one another.
  ///
  /// V has no terms that are linear in x alone. A policy that idles near 0 keeps the state away from there, and those
  /// terms would turn the fit's slope negative in the gap, which rewards the idling.
  Eigen::VectorXd value_weights() const {
    RowMatrix equations = td_;
    equations.diagonal().array() += 1e-7 * td_.col(0).array() + ridge;
    for (int i = features_.first_part(); i < positions_; ++i)
      equations.row(pair_index(i, 0)) = td_(0, 0) * Eigen::RowVectorXd::Unit(products_ + 1, pair_index(i, 0));
    return equations.leftCols(products_).partialPivLu().solve(equations.col(products_));
  }

  /// Now and then the equations are nearly singular, and one wild V would outweigh all the other terms of the logits.
  /// So a V whose mean is far from the last one's is passed over, unless that keeps happening.
  void take_up(const Eigen::VectorXd& weights) {
    const auto mean = [this](const Eigen::VectorXd& of) {
      return td_.col(0).tail(products_ - 1).dot(of.tail(products_ - 1));
    };
    const double ratio = weights_.size() == 0 ? 1 : mean(weights) / mean(weights_);
    passed_over_ = (ratio > 1.0 / 3 && ratio < 3) || passed_over_ == 3 ? 0 : passed_over_ + 1;
    if (passed_over_ == 0) weights_ = weights;
  }

  void find_q(Eigen::VectorXd weights) {
    weights[0] = 1;  // for the cost
    for (int a = 0; a < actions_; ++a) {
      q_.col(a).setZero();
      q_.col(a).head(contexts_) = means_[a] * weights;
      for (int i = 1; i < positions_; ++i) {
        for (int k = 1; k < positions_; ++k)
          q_.col(a).segment(i * contexts_, contexts_) +=
              (i == k ? 2 : 1) * weights[pair_index(i, k)] * means_[a].col(pair_index(k, 0));
      }
    }
  }

  const Task& task_;
  Features features_;
  Trajectory trajectory_;
  Random random_;
  int actions_, positions_, contexts_, products_;
  std::vector<RowMatrix> grams_, sums_, means_;  // for each action, with a row for each feature of the context
  RowMatrix td_;
  Eigen::VectorXd weights_;
  int passed_over_ = 0;
  RowMatrix scores_, q_;  // as Features::combine() takes them
};

}  // namespace

std::unique_ptr<LearnedCritic> make_linear_critic(const Task& task) { return std::make_unique<LinearCritic>(task); }

}  // namespace foster
