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

  std::shared_ptr<const StateSpace> space;
  std::vector<Point> observations;
  std::vector<Choice> choices;
  std::vector<std::int32_t> choice_of;     // for each state, an index into `choices` or no_choice
  std::map<Choice, std::int32_t> numbers;  // of the choices that push_back() has seen
  /// Whether a state with no choice takes that of one nearer the start, on the way there.
  bool looks_inward = false;

  /// Gives the next state a choice, or none.
  void push_back(const Choice* choice);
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
  StateIndex find(std::span<const Int> state);
  StateIndex find_choice(std::span<const Int> state);

  const StateSpace::Segment* last_ = nullptr;  // that was found, and likely holds the next state too
  const Model& model_;
  int state_size_;
  PolicyTable table_;
  PolicyPtr outside_;
  ActionMask mask_;
};

}  // namespace foster
