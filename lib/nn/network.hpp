#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "lib/base/random.hpp"
#include "lib/nn/matrix.hpp"

namespace foster {

/// A multilayer perceptron in floats: h <- tanh(W h + b) in each hidden layer, and W h + b in the last.
///
/// It owns its work space, so each thread needs its own copy, and only a batch larger than any before allocates.
class Network {
 public:
  struct Shape {
    int inputs = 0;
    int outputs = 0;
    std::vector<int> hidden = {64, 64};
  };

  /// All parameters zero. Throws InputError unless every width is positive.
  explicit Network(const Shape& shape);
  /// Zero biases, and weights with orthonormal rows or columns times a gain: sqrt(2), or `output_gain` in the last
  /// layer (Saxe, McClelland and Ganguli, 2014).
  static Network orthogonal(const Shape& shape, double output_gain, Random& random);

  int inputs() const { return layers_.front().inputs; }
  int outputs() const { return layers_.back().units; }
  int layers() const { return int(layers_.size()); }
  int inputs(int layer) const { return layers_[layer].inputs; }
  int units(int layer) const { return layers_[layer].units; }

  float& weight(int layer, int unit, int input) { return parameters_[weight_index(layer, unit, input)]; }
  float weight(int layer, int unit, int input) const { return parameters_[weight_index(layer, unit, input)]; }
  float& bias(int layer, int unit) { return parameters_[layers_[layer].biases + unit]; }
  float bias(int layer, int unit) const { return parameters_[layers_[layer].biases + unit]; }

  /// Every weight and bias, among padding that is zero and has zero gradient.
  std::span<float> parameters() { return parameters_; }
  /// The result of the last backward pass, in the order of parameters().
  std::span<const float> gradient() const { return gradient_; }

  /// A row of outputs for each row of `in`, which has inputs() columns. Valid until the next forward pass.
  const Matrix& forward(const Matrix& in);
  /// Sets gradient() to that of a loss, given the `in` of the last forward pass and the loss's slope in each output.
  void backward(const Matrix& in, const Matrix& output_slopes);

  /// {"layers": [{"weights": [a row for each unit], "biases": [...]}, ...]}, without loss.
  nlohmann::json to_json() const;
  /// Throws InputError if `json` is not of that form.
  static Network from_json(const nlohmann::json& json);

 private:
  // A hidden layer stores a row of weights for each input, so that vectors run across its units. The last layer
  // may have too few units to fill a vector, and stores a row for each unit.
  struct Layer {
    int inputs;
    int units;
    std::size_t weights;  // offsets into parameters_ and gradient_
    std::size_t biases;
    Matrix activations;
    Matrix slopes;        // of the loss in W h + b
    Matrix unit_weights;  // a hidden layer's weights with a row for each unit, for the backward pass
  };
  bool is_last(int layer) const { return layer + 1 == layers(); }
  std::size_t weight_index(int layer, int unit, int input) const;
  /// The layer's weights with a row for each unit.
  const float* weights_by_unit(int layer);

  std::vector<Layer> layers_;
  AlignedFloats parameters_;
  AlignedFloats gradient_;
};

}  // namespace foster
