#pragma once

#include <array>
#include <utility>
#include <vector>

#include "lib/base/random.hpp"
#include "lib/sim/environment.hpp"

namespace foster::toy {

/// One server and two queues, each with arrivals at 0.3 a slot. Action 2 idles, and service succeeds with
/// probability 0.8, so the uniform policy serves each queue at 0.27 and diverges. The cost is the number waiting.
class Queues : public Environment {
 public:
  /// If `masked`, an empty queue may not be served.
  explicit Queues(std::uint64_t seed, bool masked = false) : random_(seed), masked_(masked) { update_mask(); }

  const Shape& shape() const override { return shape_; }
  std::span<const double> observation() const override { return lengths; }
  std::span<const std::uint8_t> allowed() const override { return allowed_; }
  double state_cost() override { return lengths[0] + lengths[1]; }
  Step step(int action) override {
    const double cost = state_cost();
    ++steps;
    violations += allowed_.at(action) ? 0 : 1;
    if (action < 2 && lengths[action] > 0 && random_.uniform() < 0.8) --lengths[action];
    for (double& length : lengths) length += random_.uniform() < 0.3 ? 1 : 0;
    update_mask();
    return {cost, 1};
  }

  std::array<double, 2> lengths = {0, 0};
  int steps = 0;
  int violations = 0;

 private:
  void update_mask() { allowed_ = {!masked_ || lengths[0] > 0, !masked_ || lengths[1] > 0, true}; }

  Shape shape_{.inputs = 2, .state_inputs = 2, .x = {0, 1}, .actions = 3};
  Random random_;
  bool masked_;
  std::array<std::uint8_t, 3> allowed_{};
};

/// One state, in which each action has a fixed cost and duration.
class Jobs : public Environment {
 public:
  explicit Jobs(std::vector<Step> jobs)
      : jobs_(std::move(jobs)),
        shape_{.inputs = 1, .state_inputs = 1, .x = {0}, .actions = int(jobs_.size())},
        allowed_(jobs_.size(), 1) {}

  const Shape& shape() const override { return shape_; }
  std::span<const double> observation() const override { return state_; }
  std::span<const std::uint8_t> allowed() const override { return allowed_; }
  double state_cost() override { return 0; }
  Step step(int action) override { return jobs_.at(action); }

 private:
  std::vector<Step> jobs_;
  Shape shape_;
  std::vector<std::uint8_t> allowed_;
  std::array<double, 1> state_ = {1};
};

}  // namespace foster::toy
