#include "solvers/exact/pattern.hpp"

#include <algorithm>
#include <map>

#include "lib/model/fault.hpp"

namespace foster {
namespace {

/// Numbers distinct values in order of first appearance.
template <class T, class Hasher = Hash>
class Numbering {
 public:
  explicit Numbering(std::vector<T>& values) : values_(values) {}
  int operator()(const T& value) {
    const auto [entry, added] = numbers_.try_emplace(value, int(values_.size()));
    if (added) values_.push_back(value);
    return entry->second;
  }

 private:
  std::vector<T>& values_;
  std::unordered_map<T, int, Hasher> numbers_;
};

Move restricted(const Move& move, const Probe& probe) {
  Move result{true, probe.simplified(move.cost)};
  for (const auto& [jump, weight, is_signed] : move.transitions)
    result.transitions.push_back({jump, probe.simplified(weight)});
  return result;
}

/// Writes the moves as rows, with what they all share taken out into the common row.
void add_rows(Pattern& pattern, const std::vector<Move>& moves) {
  Numbering<Formula> varying(pattern.varying);
  Numbering<const Jump*, std::hash<const Jump*>> jumps(pattern.jumps);
  const auto coefficient = [&](const Formula& formula) {
    return formula.is_constant() ? Pattern::Coefficient{formula.constant().to_double()}
                                 : Pattern::Coefficient{.varying = varying(formula)};
  };
  std::unordered_map<Move::Transition, std::size_t, Hash> uses;
  for (const Move& move : moves) {
    for (const Move::Transition& transition : move.transitions) ++uses[transition];
  }
  pattern.common.cost = coefficient(moves[0].cost);
  for (const Move& move : moves) {
    Pattern::Row& row = pattern.rows.emplace_back(Pattern::Row{coefficient(move.cost - moves[0].cost)});
    for (const Move::Transition& transition : move.transitions) {
      const bool shared = uses[transition] == moves.size();
      if (shared && &move != moves.data()) continue;
      (shared ? pattern.common : row).terms.push_back({jumps(transition.jump), coefficient(transition.weight)});
    }
  }
}

}  // namespace

Patterns::Patterns(const Model& model, Budget budget) : moves_(model, std::move(budget), Arithmetic::rounded) {
  for (auto& [values, probability] : model.joint_observations()) {
    observations_.push_back(std::move(values));
    probabilities_.push_back(probability.to_double());
  }
}

const Pattern& Patterns::find(std::span<const Int> state, int axis, int direction, Int& length) {
  return tree_.find(AlongLine{state, axis, direction, length}, model(), nullptr,
                    [&](Probe& probe) { return work_out(probe, state); });
}

Pattern Patterns::work_out(Probe& probe, std::span<const Int> state) {
  std::vector<const Move*> allowed;
  Pattern pattern;
  std::vector<const Move*> found;
  Numbering<const Move*, std::hash<const Move*>> number_found(found);
  for (const Point& observation : observations_) {
    budget().check_time();
    try {
      moves_.find_allowed(Within{probe}, observation, allowed);
      for (const Move* move : allowed)
        pattern.row_of.push_back(move == nullptr ? Pattern::not_allowed : number_found(move));
      budget().check_memory(bytes());
    } catch (const Fault& fault) {
      Point situation(state.begin(), state.end());
      situation.insert(situation.end(), observation.begin(), observation.end());
      throw fault.at(model(), situation);
    }
  }

  std::vector<Move> distinct;
  Numbering<Move> number_distinct(distinct);
  std::vector<int> rows(found.size());
  std::ranges::transform(found, rows.begin(),
                         [&](const Move* move) { return number_distinct(restricted(*move, probe)); });
  for (int& row : pattern.row_of) row = row == Pattern::not_allowed ? row : rows[row];
  add_rows(pattern, distinct);

  std::map<std::vector<int>, double> groups;
  const std::size_t actions = model().action_count();
  for (std::size_t o = 0; o < observations_.size(); ++o) {
    std::vector<int> choices;
    std::vector<bool> listed(distinct.size());
    for (const int row : std::span(pattern.row_of).subspan(o * actions, actions)) {
      if (row == Pattern::not_allowed || listed[row]) continue;
      listed[row] = true;
      choices.push_back(row);
    }
    groups[choices] += probabilities_[o];
  }
  for (const auto& [choices, probability] : groups) pattern.groups.push_back({probability, choices});

  bytes_ += 1000 + 8.0 * double(pattern.row_of.size() + pattern.jumps.size());
  for (const Pattern::Row& row : pattern.rows) bytes_ += 80 + 1.5 * double(row.terms.size() * sizeof(Pattern::Term));
  return pattern;
}

}  // namespace foster
