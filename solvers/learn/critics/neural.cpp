#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/nn/adam.hpp"
#include "solvers/learn/critics/replay.hpp"

namespace foster {
namespace {

constexpr int batch = 128;
constexpr int batches_per_fit = 200;
constexpr double learning_rate = 2e-3;

/// A network, and least-squares fits of it that each start from the last.
struct Fit {
  Fit(const Model& model, Random& random)
      : actor(Network::orthogonal({model.situation_size(), model.action_count()}, 0, random), Transform::symlog,
              model.state_size()),
        adam(actor.network(), {.learning_rate = learning_rate}) {}

  /// One step. `slopes` turns the outputs into the slopes of the loss.
  template <class Slopes>
  void step(const Matrix& inputs, Slopes slopes) {
    Matrix result = actor.network().forward(inputs);
    slopes(result);
    actor.network().backward(inputs, result);
    if (const double scale = clipping_scale({&actor.network()}, batch); scale > 0)
      adam.step(actor.network(), scale / batch);
  }

  Actor actor;
  Adam adam;
};

/// One network fits Q - V over 1 + |x|_2^2, in `unit_`s. The logits are a sum of all such fits so far, which would grow
/// ever dearer to work out, so a second network tracks their mean.
class NeuralCritic : public LearnedCritic {
 public:
  explicit NeuralCritic(const Task& task)
      : task_(task),
        actions_(task.model.action_count()),
        x_slots_(task.model.x_slots()),
        replay_(task),
        random_(task.seed, 2),
        critic_(task.model, random_),
        mean_(task.model, random_),
        inputs_(batch, task.model.situation_size()),
        drawn_(batch) {}

  double evaluate() override {
    const double cost = replay_.learn(inner());
    find_targets();
    for (int count = 0; count < batches_per_fit; ++count) {
      draw_batch();
      critic_.step(inputs_, [&](Matrix& outputs) {
        for (int row = 0; row < batch; ++row) turn_into_slopes(drawn_[row], outputs[row]);
      });
    }
    return cost;
  }

  void q(std::span<const Int> situation, std::span<double> out) override {
    const std::span<const float> outputs = critic_.actor.outputs(Vector(situation.begin(), situation.end()));
    for (int a = 0; a < actions_; ++a) out[a] = unit_ * StateScale().at(x_slots_, situation) * outputs[a];
  }

  void descend(double step) override {
    total_step_ += step;
    const auto share = float(step / total_step_);
    Network before = mean_.actor.network();
    if (share == 1) mean_.actor = critic_.actor;
    for (int count = 0; share < 1 && count < batches_per_fit / 2; ++count) {
      draw_batch();
      const Matrix& old = before.forward(inputs_);
      const Matrix& fresh = critic_.actor.network().forward(inputs_);
      mean_.step(inputs_, [&](Matrix& outputs) {
        for (int row = 0; row < batch; ++row) {
          for (int a = 0; a < actions_; ++a) outputs[row][a] -= old[row][a] + share * (fresh[row][a] - old[row][a]);
        }
      });
    }
  }

  PolicyPtr inner() override {
    const auto policy = std::make_shared<SoftmaxPolicy>(task_.model, task_.first, task_.scale);
    policy->set_network(mean_.actor, -total_step_ * unit_);
    return policy;
  }

 private:
  /// A situation is drawn in proportion to the root of its visits, which gives the rare ones some say.
  void find_targets() {
    const PointNumbers& situations = replay_.situations();
    targets_.resize(std::size_t(situations.size()) * actions_);
    chances_.resize(situations.size());
    double total = 0;
    double squares = 0;
    double steps = 0;
    for (int s = 0; s < situations.size(); ++s) {
      const std::span<double> own = std::span(targets_).subspan(std::size_t(s) * actions_, actions_);
      replay_.advantages(s, own);
      double visits = 0;
      for (int a = 0; a < actions_; ++a) {
        own[a] /= StateScale().at(x_slots_, situations[s]);
        visits += replay_.count(s, a);
        squares += replay_.count(s, a) * own[a] * own[a];
      }
      chances_[s] = total += std::sqrt(visits);
      steps += visits;
    }
    if (total_step_ == 0 && squares > 0) unit_ = std::sqrt(squares / steps);
  }

  void draw_batch() {
    Vector situation(inputs_.columns());
    for (int row = 0; row < batch; ++row) {
      drawn_[row] = int(std::ranges::lower_bound(chances_, random_.uniform() * chances_.back()) - chances_.begin());
      std::ranges::copy(replay_.situations()[drawn_[row]], situation.begin());
      critic_.actor.encode(situation, inputs_[row]);
    }
  }

  /// Only differences between the actions tried count, each as far as its steps make it sure.
  void turn_into_slopes(int situation, std::span<float> outputs) const {
    const auto sureness = [&](int a) { return replay_.count(situation, a) / (replay_.count(situation, a) + 20); };
    double total = 1e-300;
    double common = 0;
    for (int a = 0; a < actions_; ++a) {
      outputs[a] -= float(targets_[std::size_t(situation) * actions_ + a] / unit_);
      total += sureness(a);
      common += sureness(a) * outputs[a];
    }
    for (int a = 0; a < actions_; ++a) outputs[a] = float(sureness(a) * (outputs[a] - common / total));
  }

  const Task& task_;
  int actions_;
  std::vector<int> x_slots_;
  Replay replay_;
  Random random_;
  Fit critic_, mean_;
  double unit_ = 1;
  double total_step_ = 0;
  Vector targets_, chances_;  // the latter summed up to each situation
  Matrix inputs_;
  std::vector<int> drawn_;
};

}  // namespace

std::unique_ptr<LearnedCritic> make_neural_critic(const Task& task) {
  task.budget.check_memory(8000.0 * task.model.action_count());  // two networks, with their gradients and moments
  return std::make_unique<NeuralCritic>(task);
}

}  // namespace foster
