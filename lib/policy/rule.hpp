#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/memo.hpp"
#include "lib/cells/cell_tree.hpp"
#include "lib/cells/expansion.hpp"
#include "lib/policy/policy.hpp"

namespace foster {

/// A policy given by a score for each action: maxweight, greedy, uniform, or one of the model file.
/// Scores are compared exactly, and a tie goes to the first action. Those from rounded laws tie if they nearly do.
class Rule : public Policy, public std::enable_shared_from_this<Rule> {
 public:
  /// Throws InputError if the model has no rule of this name.
  /// With `keeps_observation`, greedy prices the next state by this slot's observation, as it does in files of
  /// version 1.
  Rule(const Model& model, std::string name, bool keeps_observation = false);

  /// An action for each situation of a small box, in lexicographic order. Any other acts as the nearest one does.
  struct Clipped {
    std::vector<Range> box;
    std::vector<int> actions;
  };
  /// Where that action is not allowed it takes the first that is. Throws InputError if they do not fit the model.
  Rule(const Model& model, Clipped clipped);
  static std::vector<std::string> names(const Model& model);
  /// The same, or only `uniform` if there is nothing to decide.
  static std::vector<std::string> distinct_names(const Model& model);

  void probabilities(std::span<const Int> situation, std::span<double> out) override;
  void add_landmarks(std::span<const Int> situation, Landmarks& landmarks) override;
  Conduct conduct() override { return {shared_from_this()}; }
  nlohmann::json to_json() const override;

  /// For each action, a weight in proportion to its probability under one joint observation. Each is zero on the whole
  /// of the probe's cell or positive on it, and not all are zero.
  std::vector<Formula> weights(Probe& probe, std::span<const Int> observation);

 private:
  enum class Kind : std::uint8_t { maxweight, greedy, uniform, from_file, clipped };
  /// An affine score as (form + constant) / denominator, in numbers short enough to compare in a WideInt.
  struct Fraction {
    LinearForm form;
    Int constant = 0;
    Int denominator = 1;

    static std::optional<Fraction> of(const Formula& formula);
  };
  struct Score {
    bool allowed = false;
    Formula value;        // to be minimised, or a weight
    Formula handicapped;  // `value` plus what rounding may have taken off it
    std::optional<Fraction> fraction;
  };

  template <class Choose>
  const Score& score(int action, const Choose& oracle) {
    return trees_[action].find(oracle, model_, &landmarks_,
                               [&](Probe& probe) { return for_comparing(probe, work_out(probe, action)); });
  }
  bool is_weighted() const;
  int least(std::span<const Int> situation);
  void weigh(std::span<const Int> situation, std::span<double> out);
  Score work_out(Probe& probe, int action);
  Score for_comparing(Probe& probe, Score score) const;
  Formula weighted_change(Probe& probe, int action);
  Formula cost_change(Probe& probe, int action);
  using Supposed = std::vector<std::pair<int, Int>>;
  Formula state_cost(Probe& probe, const SymbolicState& state, Supposed supposed = {}) const;
  int clipped_action(Probe& probe) const;

  const Model& model_;
  std::string name_;
  Kind kind_;
  const NamedPolicy* written_ = nullptr;
  bool has_rounded_scores_ = false;
  bool keeps_observation_ = false;
  std::vector<int> averaged_;  // the observations that greedy's cost of a state reads
  Clipped clipped_;
  Expander expander_;
  Landmarks landmarks_;
  std::vector<CellTree<Score>> trees_;
  Memo<int> least_;
  Memo<double> weighed_;
};

}  // namespace foster
