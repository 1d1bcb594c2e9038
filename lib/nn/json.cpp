// The saved forms of networks, actors and optimisers. A float widens to a double exactly, and doubles are printed in
// full.

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>

#include "lib/base/error.hpp"
#include "lib/nn/actor.hpp"
#include "lib/nn/adam.hpp"
#include "lib/nn/network.hpp"

namespace foster {
namespace {

using Json = nlohmann::json;

const Json& field(const Json& object, const char* key, std::string_view place) {
  if (!object.contains(key)) throw InputError("{} must be an object with the field '{}'", place, key);
  return object[key];
}

int length(const Json& list, std::string_view place) {
  if (!list.is_array() || list.empty()) throw InputError("{} must be a list that is not empty", place);
  return int(list.size());
}

std::vector<float> read_floats(const Json& list, int count, std::string_view place) {
  if (length(list, place) != count) throw InputError("{} must have {} numbers, not {}", place, count, list.size());
  std::vector<float> values;
  for (const Json& entry : list) {
    if (!entry.is_number() || !(std::abs(entry.get<double>()) <= std::numeric_limits<float>::max())) {
      throw InputError("{}[{}] must be a number that fits in a float", place, values.size());
    }
    values.push_back(entry.get<float>());
  }
  return values;
}

struct SavedLayer {
  std::vector<std::vector<float>> weights;
  std::vector<float> biases;
};

/// `inputs` is the width of the layer below, or 0 for the first layer, whose first row decides.
SavedLayer read_layer(const Json& json, int inputs, const std::string& place) {
  const Json& rows = field(json, "weights", place);
  const int units = length(rows, place + ".weights");
  SavedLayer layer{.biases = read_floats(field(json, "biases", place), units, place + ".biases")};
  for (const Json& row : rows) {
    const std::string row_place = fmt::format("{}.weights[{}]", place, layer.weights.size());
    if (inputs == 0) inputs = length(row, row_place);
    layer.weights.push_back(read_floats(row, inputs, row_place));
  }
  return layer;
}

}  // namespace

Json Network::to_json() const {
  Json saved;
  for (int l = 0; l < layers(); ++l) {
    Json& layer = saved["layers"][l];
    for (int unit = 0; unit < units(l); ++unit) {
      layer["biases"].push_back(bias(l, unit));
      Json& row = layer["weights"][unit];
      for (int input = 0; input < inputs(l); ++input) row.push_back(weight(l, unit, input));
    }
  }
  return saved;
}

Network Network::from_json(const Json& json) {
  const Json& list = field(json, "layers", "network");
  const int count = length(list, "network.layers");
  std::vector<SavedLayer> saved;
  std::vector<int> widths;
  for (int l = 0; l < count; ++l) {
    saved.push_back(read_layer(list[l], l == 0 ? 0 : widths.back(), fmt::format("network.layers[{}]", l)));
    widths.push_back(int(saved.back().biases.size()));
  }
  Network network({int(saved[0].weights[0].size()), widths.back(), {widths.begin(), widths.end() - 1}});
  for (int l = 0; l < count; ++l) {
    for (int unit = 0; unit < widths[l]; ++unit) {
      network.bias(l, unit) = saved[l].biases[unit];
      for (int i = 0; i < network.inputs(l); ++i) network.weight(l, unit, i) = saved[l].weights[unit][i];
    }
  }
  return network;
}

Json Actor::to_json() const {
  Json json{
      {"transform", transform_name(transform_)}, {"state_inputs", state_inputs_}, {"network", network_.to_json()}};
  if (!standards_.empty()) json["standards"] = standards_;
  return json;
}

Actor Actor::from_json(const Json& json) {
  const Json& name = field(json, "transform", "actor");
  if (!name.is_string()) throw InputError("actor.transform must be a name, not of type {}", name.type_name());
  const Json& count = field(json, "state_inputs", "actor");
  if (!count.is_number_integer() || std::abs(count.get<double>()) > std::numeric_limits<int>::max()) {
    throw InputError("actor.state_inputs must be a whole number of inputs");
  }
  const Transform transform = parse_transform(name.get<std::string>());
  Actor actor(Network::from_json(field(json, "network", "actor")), transform, count.get<int>());
  if (json.contains("standards")) actor.standardise(json["standards"]);
  return actor;
}

Json Adam::to_json() const { return {{"steps", steps_}, {"mean", mean_}, {"mean_square", mean_square_}}; }

void Adam::read(const Json& json) {
  steps_ = json.at("steps");
  std::ranges::copy(read_floats(json.at("mean"), int(mean_.size()), "adam.mean"), mean_.begin());
  std::ranges::copy(read_floats(json.at("mean_square"), int(mean_.size()), "adam.mean_square"), mean_square_.begin());
}

}  // namespace foster
