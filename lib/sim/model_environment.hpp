#pragma once

#include <vector>

#include "lib/base/random.hpp"
#include "lib/model/action_mask.hpp"
#include "lib/sim/environment.hpp"
#include "lib/sim/evaluator.hpp"

namespace foster {

/// Samples a model's trajectory straight from its expressions, with no truncation. It shares nothing with the exact
/// solvers past the expression graph, so each checks the other. A fault of the model is an InputError.
class ModelEnvironment : public Environment {
 public:
  /// The model must outlive this.
  ModelEnvironment(const Model& model, std::uint64_t seed);

  const Shape& shape() const override { return shape_; }
  std::span<const double> observation() const override { return inputs_; }
  std::span<const std::uint8_t> allowed() const override { return allowed_; }
  double state_cost() override;
  Step step(int action) override;
  /// A step under a probability for each action. In continuous time these mix the rates and costs, as in the exact
  /// solvers. Drawing one action and holding it until the jump would give the slow actions more than their share.
  Step follow(std::span<const double> probabilities, Random& chooser);

  /// Jumps to a state, at no cost and in no time.
  void move_to(std::span<const Int> state);

  /// The observation, as integers.
  std::span<const Int> situation() const { return situation_; }

 private:
  /// An action's total rate and its cost rate.
  struct Pace {
    double rate = -1;  // until it is worked out
    double cost = 0;
  };

  double value(const Expression& expression) { return evaluator_.value(expression, slots_); }
  double weight(const Expression& expression);
  Int integer(const Update& update, int slot);
  void decide(int action);
  template <class Move>
  Step advance(Move move);
  Step slot();
  double find_rates();
  Step jump();
  Step mixed_jump(std::span<const double> probabilities, Random& chooser);
  double fire(const Event& event);
  Int draw(const Draw& draw);
  void apply(const Outcome& effect);
  void check_ranges();
  void observe();

  const Model& model_;
  Shape shape_;
  Random random_;
  ActionMask mask_;
  Evaluator evaluator_;
  bool cost_reads_decisions_ = false;
  std::vector<std::vector<double>> observation_laws_;
  Point slots_;      // changes event by event
  Point situation_;  // as at the start of the step
  std::vector<double> inputs_;
  std::span<const std::uint8_t> allowed_;
  std::vector<double> rates_, flows_, parameters_;
  Memo<Pace> paces_;  // of each action, by situation
  std::vector<std::pair<int, const Update*>> changed_;
};

Environment::Shape shape_of(const Model& model);

}  // namespace foster
