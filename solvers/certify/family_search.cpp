#include "solvers/certify/family_search.hpp"

#include <cmath>

#include "lib/check/rejected.hpp"
#include "solvers/certify/instability.hpp"
#include "solvers/certify/lyapunov.hpp"
#include "solvers/certify/tested_family.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/exact/tables.hpp"
#include "solvers/exact/walls.hpp"

namespace foster {
namespace {

/// A deeper grid is tried only if it has at most this many pieces along the long variables.
constexpr double most_deep_pieces = 700;
constexpr double most_clipped_situations = 5000;

/// Where the model and the policy stop changing, as far as a small box shows. A fault there is reported at once.
Box first_landmarks(Patterns& patterns, const Problem& problem) {
  const Model& model = patterns.model();
  Box box = first_box(model);
  box = hull(box, landmark_box(Stencil(patterns, box), problem));
  for (int i = 0; i < model.state_size(); ++i) {
    const Variable& variable = model.state[i];
    // A huge bounded range is beyond the box too.
    const Int most =
        variable.range.is_bounded() && is_long(variable) ? variable.range.size() / 8 : Range::unbounded / 8;
    box[i] = {variable.range.clip(variable.start - std::min(2 * (variable.start - box[i].min), most)),
              variable.range.clip(variable.start + std::min(2 * (box[i].max - variable.start), most))};
  }
  return box;
}

/// The rule that tells apart the first `depth` values of each long variable. Past those it acts as a solved problem
/// does halfway to the walls, since at a wall the truncated optimum parks jobs to lose them.
std::optional<Rule::Clipped> clipped_rule(const Truncation& solved, const Problem& problem, int depth) {
  const Model& model = solved.stencil.model();
  Rule::Clipped rule;
  double size = 1;
  for (int slot = 0; slot < model.situation_size(); ++slot) {
    const Range& range = model.variable(slot).range;
    const bool is_cut = slot < model.state_size() && is_long(model.state[slot]);
    rule.box.push_back(is_cut ? Range{range.clip(range.clip(0) - depth), range.clip(range.clip(0) + depth)} : range);
    size *= double(rule.box.back().size());
  }
  if (size > most_clipped_situations) return std::nullopt;

  const RowTable preference = solved.solution.preferences(solved.stencil);
  const std::vector<Point>& observations = solved.patterns->observations();
  const int actions = model.action_count();
  Point situation(rule.box.size());
  Vector probabilities;
  for (Int number = 0; number < Int(size); ++number) {
    Int rest = number;
    for (int slot = model.situation_size() - 1; slot >= 0; rest /= rule.box[slot--].size()) {
      const Range& side = rule.box[slot];
      const Range& range = model.variable(slot).range;
      Int& value = situation[slot] = side.min + rest % side.size();
      if (value == side.max && value < range.max) value = std::max(value, (value + solved.space().box()[slot].max) / 2);
      if (value == side.min && value > range.min) value = std::min(value, (value + solved.space().box()[slot].min) / 2);
    }
    const Point state(situation.begin(), situation.begin() + model.state_size());
    const StateIndex index = solved.space().find(state);
    const auto seen = std::ranges::find(observations, Point(situation.begin() + model.state_size(), situation.end()));
    int& action = rule.actions.emplace_back();
    if (index == no_state || seen == observations.end()) continue;
    const Run& run = *(std::ranges::upper_bound(solved.stencil.runs(), index, {}, &Run::first) - 1);
    policy_at(solved, problem, preference, run, index - run.first, state, probabilities);
    const auto row = std::span(probabilities).subspan((seen - observations.begin()) * actions, actions);
    action = int(std::ranges::max_element(row) - row.begin());
  }
  return rule;
}

}  // namespace

std::unique_ptr<Family> FamilySearch::from_model(Patterns& patterns, std::optional<Certificate>* unstable) {
  const std::optional<std::string> no_box =
      try_to_prove([&] { landmarks_ = first_landmarks(patterns, question_.problem); });
  std::vector<Question::Candidate> candidates = question_.candidates();
  if (question_.is_about_black_box()) std::ranges::move(question_.rules(), std::back_inserter(candidates));
  std::unique_ptr<Family> family;
  const Budget half = question_.budget().share(0.5);
  const auto search = [&] {
    for (const int depth : {0, 1, 3, 6, 12}) {
      if (depth > (no_box ? 0 : 1) && std::pow(depth + 1, long_count(question_.model)) > most_deep_pieces) break;
      // The truncations get at least half of the time.
      if (depth > 0) half.check_time();
      question_.budget().progress("looking for a Lyapunov function");
      if (!no_box) family = LyapunovFamily::find(question_, depth, landmarks_, candidates);
      if (family) return;
      has_closed_set_ = !no_box;
      if (unstable == nullptr || depth > 3) continue;
      *unstable = find_instability(question_, depth);
      if (*unstable) return;
    }
    throw Rejected(no_box.value_or("no Lyapunov function is found"));
  };
  obstacle_ = try_to_prove(search).value_or("");
  return family;
}

bool FamilySearch::has_choice() const {
  return question_.model.action_count() > 1 && (!question_.problem.policy || question_.is_about_black_box());
}

std::vector<Question::Candidate> FamilySearch::extensions(const Truncation& solved, int depth) const {
  const std::optional<Rule::Clipped> rule =
      has_choice() ? clipped_rule(solved, question_.problem, depth) : std::nullopt;
  if (!rule) return {};
  return {question_.candidate(std::make_shared<Rule>(question_.model, *rule))};
}

std::unique_ptr<Family> FamilySearch::from_solution(const Truncation& solved) {
  std::unique_ptr<Family> family;
  for (const int depth : {1, 3}) {
    if (family || !may_learn()) break;
    const std::vector<Question::Candidate> candidates = extensions(solved, depth);
    if (candidates.empty()) break;
    question_.budget().progress("looking for a Lyapunov function");
    // A variable whose draws need signed weights must not be cut.
    for (const int grid : {depth, 0}) {
      if (!family) try_to_prove([&] { family = LyapunovFamily::find(question_, grid, landmarks_, candidates); });
    }
  }
  return family;
}

std::unique_ptr<Family> FamilySearch::tested(const Truncation& solved) {
  std::vector<Question::Candidate> candidates =
      question_.is_about_black_box() ? question_.rules() : question_.candidates();
  std::ranges::move(extensions(solved, 1), std::back_inserter(candidates));
  return std::make_unique<TestedFamily>(question_, std::move(candidates));
}

}  // namespace foster
