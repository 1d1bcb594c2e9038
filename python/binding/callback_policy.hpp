#pragma once

#include "lib/base/point_numbers.hpp"
#include "lib/model/action_mask.hpp"
#include "lib/policy/policy.hpp"
#include "python/binding/arrays.hpp"

namespace foster::python {

/// A Python function from a batch of observations to probabilities. It is asked about each situation once.
class CallbackPolicy : public Policy {
 public:
  /// The function must outlive this, which is used without the interpreter's lock.
  CallbackPolicy(const Model& model, py::handle function)
      : model_(model), function_(function), mask_(model), asked_(model.situation_size()) {}

  void probabilities(std::span<const Int> situation, std::span<double> out) override;
  void anticipate(const StateSpace& states) override;
  void add_landmarks(std::span<const Int> /*situation*/, Landmarks& /*landmarks*/) override {}
  nlohmann::json to_json() const override;

 private:
  /// Asks about the situations that have no answer yet.
  void ask();

  const Model& model_;
  py::handle function_;
  ActionMask mask_;
  PointNumbers asked_;
  std::vector<double> answers_;
};

}  // namespace foster::python
