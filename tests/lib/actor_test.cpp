#include "lib/nn/actor.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lib/base/error.hpp"

namespace foster {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Mask = std::vector<std::uint8_t>;

/// An actor whose logits are its three inputs.
Actor transparent_actor(Transform transform, int state_inputs) {
  Network network({3, 3, {}});
  for (int i = 0; i < 3; ++i) network.weight(0, i, i) = 1;
  return {network, transform, state_inputs};
}

std::array<double, 3> probabilities(Actor actor, const std::vector<double>& observation, const Mask& allowed) {
  std::array<double, 3> out{};
  actor.probabilities(observation, allowed, out);
  return out;
}

TEST(Actor, TransformsFollowTheirFormulas) {
  EXPECT_EQ(transformed(Transform::identity, -8), -8);
  EXPECT_DOUBLE_EQ(transformed(Transform::sigmoid, std::log(3)), 0.75);
  EXPECT_DOUBLE_EQ(transformed(Transform::symsqrt, -8), -2);
  EXPECT_DOUBLE_EQ(transformed(Transform::symlog, -8), -std::log(9));
}

TEST(Actor, TransformsOnlyTheState) {
  EXPECT_THAT(probabilities(transparent_actor(Transform::symlog, 2), {1, 2, std::log(5)}, {1, 1, 1}),
              ElementsAre(DoubleNear(0.2, 1e-6), DoubleNear(0.3, 1e-6), DoubleNear(0.5, 1e-6)));
}

TEST(Actor, MaskedActionHasNoProbabilityHoweverHighItsScore) {
  EXPECT_THAT(probabilities(transparent_actor(Transform::identity, 3), {-1e4, 1e300, -1e4}, {1, 0, 1}),
              ElementsAre(0.5, 0, 0.5));
}

TEST(Actor, RejectsArgumentsThatDoNotFit) {
  const Actor actor = transparent_actor(Transform::identity, 3);
  EXPECT_THROW(probabilities(actor, {0, 0}, {1, 1, 1}), InputError);
  EXPECT_THROW(probabilities(actor, {0, 0, 0}, {1, 1}), InputError);
  EXPECT_THROW(probabilities(actor, {0, 0, 0}, {0, 0, 0}), InputError);
}

TEST(Actor, SurvivesJsonTextExactly) {
  Random random(1);
  Actor actor(Network::orthogonal({5, 3, {17, 4}}, 1, random), Transform::symsqrt, 2);
  actor.network().bias(0, 16) = std::numeric_limits<float>::denorm_min();
  actor.network().bias(2, 1) = -std::numeric_limits<float>::max();
  Actor loaded = Actor::from_json(nlohmann::json::parse(actor.to_json().dump()));
  EXPECT_EQ(loaded.to_json(), actor.to_json());
  EXPECT_TRUE(std::ranges::equal(loaded.network().parameters(), actor.network().parameters()));
}

TEST(Actor, MalformedJsonNamesThePlace) {
  const auto expect_error = [](const char* pointer, const char* value, const char* message) {
    nlohmann::json json = Actor(Network({2, 2, {3}}), Transform::symlog, 1).to_json();
    json[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(value);
    EXPECT_THAT([&] { Actor::from_json(json); }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  expect_error("", "[]", "actor must be an object");
  expect_error("/transform", "3", "actor.transform");
  expect_error("/transform", R"("symlg")", "did you mean 'symlog'");
  expect_error("/state_inputs", "3", "state_inputs is 3");
  expect_error("/state_inputs", "1.5", "actor.state_inputs");
  expect_error("/state_inputs", "4294967297", "actor.state_inputs");
  expect_error("/network", "{}", "'layers'");
  expect_error("/network/layers", "[]", "network.layers must be a list");
  expect_error("/network/layers/0/biases", "[0]", "layers[0].biases must have 3 numbers");
  expect_error("/network/layers/0/weights/1", "[0]", "layers[0].weights[1] must have 2 numbers");
  expect_error("/network/layers/1/weights/0", "[0, 0]", "layers[1].weights[0] must have 3 numbers");
  expect_error("/network/layers/1/weights/0/2", "null", "layers[1].weights[0][2]");
  expect_error("/network/layers/1/biases/0", "1e39", "fits in a float");
}

}  // namespace
}  // namespace foster
