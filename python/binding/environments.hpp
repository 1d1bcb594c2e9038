#pragma once

#include "lib/sim/model_environment.hpp"
#include "python/binding/arrays.hpp"

namespace foster::python {

/// A model's trajectory, in the forms that Gymnasium wants.
class Stepper {
 public:
  Stepper(std::shared_ptr<Model> model, std::uint64_t seed) : model_(std::move(model)), environment_(*model_, seed) {}

  py::array observation() const {
    py::array_t<Int> array(std::ssize(environment_.situation()));
    std::ranges::copy(environment_.situation(), array.mutable_data());
    return array;
  }

  py::array mask() const {
    py::array_t<bool> array(std::ssize(environment_.allowed()));
    std::ranges::copy(environment_.allowed(), array.mutable_data());
    return array;
  }

  py::tuple step(int action) {
    const std::span<const std::uint8_t> allowed = environment_.allowed();
    if (action < 0 || action >= std::ssize(allowed))
      throw InputError("the actions are 0 to {}, not {}", allowed.size() - 1, action);
    py::dict info;
    if (allowed[action] == 0) info["replaced_by"] = action = int(std::ranges::find(allowed, 1) - allowed.begin());
    const auto [cost, elapsed] = environment_.step(action);
    if (model_->continuous) info["elapsed"] = elapsed;
    return py::make_tuple(observation(), -cost, false, false, std::move(info));
  }

 private:
  std::shared_ptr<Model> model_;
  ModelEnvironment environment_;
};

/// A user's environment, through the adapter in foster/_env.py. It is stepped without the interpreter's lock.
class AdaptedEnvironment : public Environment {
 public:
  /// The adapter must outlive this.
  explicit AdaptedEnvironment(py::handle adapter)
      : adapter_(adapter),
        shape_{adapter.attr("inputs").cast<int>(), adapter.attr("state_inputs").cast<int>(),
               adapter.attr("x").cast<std::vector<int>>(), adapter.attr("actions").cast<int>()} {
    look();
  }

  const Shape& shape() const override { return shape_; }
  std::span<const double> observation() const override { return observation_; }
  std::span<const std::uint8_t> allowed() const override { return allowed_; }
  /// Only the cost as a potential reads this, and that is refused.
  double state_cost() override { return 0; }
  const std::vector<Step>* interlude() const override { return was_reset_ ? &no_steps_ : nullptr; }

  Step step(int action) override {
    const py::gil_scoped_acquire lock;
    Step step;
    std::tie(step.cost, step.elapsed, was_reset_) =
        adapter_.attr("step")(action).cast<std::tuple<double, double, bool>>();
    look();
    return step;
  }

 private:
  void look() {
    const auto observation = adapter_.attr("observation").cast<Array<double>>();
    const auto allowed = adapter_.attr("allowed").cast<Array<std::uint8_t>>();
    if (observation.size() != shape_.inputs || allowed.size() != shape_.actions)
      throw InputError("the environment's observation or mask does not have the size of its space");
    observation_.assign(observation.data(), observation.data() + observation.size());
    allowed_.assign(allowed.data(), allowed.data() + allowed.size());
  }

  py::handle adapter_;
  Shape shape_;
  std::vector<double> observation_;
  std::vector<std::uint8_t> allowed_;
  bool was_reset_ = false;
  std::vector<Step> no_steps_;
};

}  // namespace foster::python
