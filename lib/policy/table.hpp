#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lib/model/action_mask.hpp"
#include "lib/model/state_space.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

/// What to do in each of finitely many states.
struct PolicyTable {
  /// The probability of each action, for each joint observation in turn.
  using Choice = std::vector<double>;
  static constexpr std::int32_t no_choice = -1;

  /// The states from the end of the run before up to `end`, which share an index into `choices`, or no_choice.
  struct Run {
    std::int32_t choice = no_choice;
    StateIndex end = 0;
  };

  std::shared_ptr<const StateSpace> space;
  std::vector<Point> observations;
  std::vector<Choice> choices;
  std::vector<Run> runs;
  std::map<Choice, std::int32_t> numbers;  // of the choices that push_back() has seen
  /// Whether a state with no choice takes that of one nearer the start, on the way there.
  bool looks_inward = false;

  /// Gives the next state a choice, or none.
  void push_back(const Choice* choice);
  /// The states that have been given a choice, or none.
  StateIndex size() const { return runs.empty() ? 0 : runs.back().end; }
};

/// Follows a table where it has a choice that the model allows, and another policy everywhere else.
class TablePolicy : public Policy {
 public:
  TablePolicy(const Model& model, PolicyTable table, PolicyPtr outside);
  /// Reads what to_json() wrote, but for the policy outside.
  static PolicyTable table_from_json(const Model& model, const nlohmann::json& json);

  void probabilities(std::span<const Int> situation, std::span<double> out) override;
  void add_landmarks(std::span<const Int> situation, Landmarks& landmarks) override;
  Conduct conduct() override;
  nlohmann::json to_json() const override;

 private:
  const PolicyTable::Choice* choice_at(std::span<const Int> state);
  const PolicyTable::Choice* choice_near(std::span<const Int> state);

  // Those last found, which likely hold the next state too.
  const StateSpace::Segment* last_ = nullptr;
  std::size_t last_run_ = 0;
  const Model& model_;
  int state_size_;
  PolicyTable table_;
  PolicyPtr outside_;
  ActionMask mask_;
};

}  // namespace foster
