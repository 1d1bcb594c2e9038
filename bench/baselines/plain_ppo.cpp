// STOP-Q at its default settings, as one would first write it with Eigen: dense products, and nothing shared or fused.
// It steps foster's own environment. Arguments: a model and a number of steps.
#include <Eigen/Dense>
#include <chrono>
#include <numeric>
#include <random>
#include <utility>

#include "lib/model/load.hpp"
#include "lib/sim/model_environment.hpp"

namespace {

using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr int width = 64;
constexpr int rollout = 512;
constexpr int minibatch = 64;
constexpr int epochs = 10;
constexpr float clip = 0.2F;

std::mt19937_64 generator(1);

struct Parameter {
  explicit Parameter(MatrixXf first) : value(std::move(first)), gradient(0 * value), mean(gradient), square(gradient) {}

  void adam(float scale, int step) {
    mean = 0.9F * mean + 0.1F * scale * gradient;
    square = 0.999F * square + 0.001F * scale * scale * gradient.cwiseAbs2();
    const float rate = 3e-4F / (1 - std::pow(0.9F, float(step)));
    value.array() -= rate * mean.array() / ((square.array() / (1 - std::pow(0.999F, float(step)))).sqrt() + 1e-5F);
  }

  MatrixXf value, gradient, mean, square;
};

/// Two layers of tanh. Samples are columns.
struct Perceptron {
  Perceptron(int inputs, int outputs, float gain) {
    std::normal_distribution<float> normal;
    for (const auto& [rows, columns] : {std::pair(width, inputs), {width, width}, {outputs, width}}) {
      const MatrixXf random = MatrixXf::NullaryExpr(width, width, [&] { return normal(generator); });
      const MatrixXf orthogonal = random.householderQr().householderQ();
      parameters.emplace_back((parameters.size() == 4 ? gain : std::sqrt(2.0F)) *
                              orthogonal.topLeftCorner(rows, columns));
      parameters.emplace_back(MatrixXf::Zero(rows, 1));
    }
  }

  const MatrixXf& forward(const Eigen::Ref<const MatrixXf>& inputs) {
    layers[0] = inputs;
    for (std::size_t k = 0; k < 3; ++k) {
      layers[k + 1].noalias() = parameters[2 * k].value * layers[k];
      layers[k + 1].colwise() += parameters[2 * k + 1].value.col(0);
      if (k < 2) layers[k + 1] = layers[k + 1].array().tanh();
    }
    return layers[3];
  }

  /// Gives the squared length of the gradient.
  float backward(MatrixXf delta) {
    float squares = 0;
    for (std::size_t k = 3; k-- > 0;) {
      parameters[2 * k].gradient.noalias() = delta * layers[k].transpose();
      parameters[2 * k + 1].gradient = delta.rowwise().sum();
      squares += parameters[2 * k].gradient.squaredNorm() + parameters[2 * k + 1].gradient.squaredNorm();
      if (k > 0) delta = (parameters[2 * k].value.transpose() * delta).array() * (1 - layers[k].array().square());
    }
    return squares;
  }

  std::vector<Parameter> parameters;
  std::array<MatrixXf, 4> layers;
};

MatrixXf softmax(const MatrixXf& logits, const Eigen::Ref<const MatrixXf>& masks) {
  const Eigen::ArrayXXf weights = (logits.rowwise() - logits.colwise().maxCoeff()).array().exp() * masks.array();
  return weights.rowwise() / weights.colwise().sum();
}

class PlainLearner {
 public:
  explicit PlainLearner(foster::Environment& environment) : environment_(environment) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  /// One rollout and its update. Gives the mean true cost.
  double advance(std::int64_t start) {
    double paid = 0;
    double potential = observe(0);
    VectorXf shaped(rollout);
    for (int t = 0; t < rollout; ++t) {
      std::ranges::copy(environment_.allowed(), masks_.col(t).data());
      const VectorXf chances = softmax(actor_.forward(inputs_.col(t)), masks_.col(t));
      actions_[t] = random_.pick<float>({chances.data(), std::size_t(chances.size())});
      chances_[t] = chances[actions_[t]];
      paid += environment_.step(actions_[t]).cost;
      const double before = std::exchange(potential, observe(t + 1));
      shaped[t] = float(potential - before +
                        std::tanh(1e-6 * std::max(double(start + t) - 1e6, 0.01)) * environment_.state_cost());
    }
    const VectorXf values = critic_.forward(inputs_).transpose();
    targets_ = shaped.array() - shaped.mean() + values.tail(rollout).array();
    advantages_ = targets_ - values.head(rollout);
    for (int epoch = 0; epoch < epochs; ++epoch) {
      std::ranges::shuffle(order_, generator);
      for (int first = 0; first < rollout; first += minibatch)
        update(Eigen::Map<const Eigen::VectorXi>(&order_[first], minibatch));
    }
    return paid / rollout;
  }

 private:
  /// Gives the potential.
  double observe(int t) {
    const std::span<const double> seen = environment_.observation();
    for (int i = 0; i < shape_.inputs; ++i)
      inputs_(i, t) = float(i < shape_.state_inputs ? std::copysign(std::log1p(std::abs(seen[i])), seen[i]) : seen[i]);
    return std::accumulate(shape_.x.begin(), shape_.x.end(), 0.0,
                           [&](double sum, int i) { return sum + seen[i] * seen[i]; });
  }

  void update(const Eigen::VectorXi& batch) {
    const MatrixXf inputs = inputs_(Eigen::all, batch);
    Eigen::ArrayXf advantages = advantages_(batch);
    advantages -= advantages.mean();
    advantages /= std::sqrt(advantages.square().sum() / (minibatch - 1)) + 1e-8F;
    MatrixXf delta = softmax(actor_.forward(inputs), masks_(Eigen::all, batch));
    for (int k = 0; k < minibatch; ++k) {
      const float ratio = delta(actions_[batch[k]], k) / chances_[batch[k]];
      const bool is_clipped = advantages[k] > 0 ? ratio < 1 - clip : ratio > 1 + clip;
      delta(actions_[batch[k]], k) -= 1;
      delta.col(k) *= is_clipped ? 0 : -advantages[k] * ratio / minibatch;
    }
    const float squares =
        actor_.backward(delta) + critic_.backward((critic_.forward(inputs) - targets_(batch).transpose()) / minibatch);
    ++updates_;
    for (Perceptron* network : {&actor_, &critic_}) {
      for (Parameter& parameter : network->parameters)
        parameter.adam(std::min(1.0F, 0.5F / (std::sqrt(squares) + 1e-6F)), updates_);
    }
  }

  foster::Environment& environment_;
  const foster::Environment::Shape& shape_ = environment_.shape();
  foster::Random random_{1};
  Perceptron actor_{shape_.inputs, shape_.actions, 0.01F}, critic_{shape_.inputs, 1, 1};
  MatrixXf inputs_{shape_.inputs, rollout + 1}, masks_{shape_.actions, rollout};
  VectorXf chances_{rollout}, targets_, advantages_;
  std::array<int, rollout> actions_{}, order_{};
  int updates_ = 0;
};

}  // namespace

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("usage: plain_ppo MODEL STEPS");
  const foster::Model model = foster::load_model(words[1]);
  foster::ModelEnvironment environment(model, 1);
  PlainLearner learner(environment);
  const auto start = std::chrono::steady_clock::now();
  double cost = 0;
  for (std::int64_t step = 0; double(step) < std::stod(words[2]); step += rollout)
    cost += (learner.advance(step) - cost) / 50;
  fmt::print("{{\"recent_cost\": {}, \"learning_seconds\": {}}}\n", cost,
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
