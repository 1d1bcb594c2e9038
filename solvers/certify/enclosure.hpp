#pragma once

#include "lib/policy/table.hpp"
#include "solvers/certify/far_cover.hpp"
#include "solvers/certify/open_box.hpp"
#include "solvers/exact/history.hpp"

namespace foster {

/// A proposal for both bounds, from one truncation. The checker has not seen it yet.
struct Enclosure {
  Certificate certificate;
  bool is_checkable = true;  // false if it was only tested, or is about a rule that stands in for a black box
  std::string stand_in;      // the name of that rule
  PolicyPtr policy;          // whose cost the upper bound is for
  Solution::Figure cost;
  std::vector<Solution::Figure> at;  // empty unless relative values are proposed too
  Vector lower, upper;               // the relative values behind each bound, if the truncation has walls
};

/// Bounds the cost from the last truncation of a history, and blames the history's walls for the width.
class Encloser {
 public:
  /// The arguments must outlive this.
  Encloser(Question& question, History& history, const SolveOptions& options)
      : question_(question), history_(history), options_(options) {}

  /// For a truncation that nothing leaves.
  Enclosure closed(bool in_many_digits);
  /// Empty if the family has no member that suits the truncation, or if a wall must move and it `may_give_up`.
  std::optional<Enclosure> open(Family& family, bool in_many_digits, bool may_give_up);

 private:
  /// One bound, and its part of the certificate.
  struct Side {
    double bound = 0;
    bool is_stand_in = false;
    std::optional<Continuation> beyond;  // none if the table is clipped
    Rational level;
    FiniteSolution solution;
    std::vector<Rational> exact;
    PolicyTable choices;
  };

  Truncation& truncation() const { return *history_.result.truncation; }
  /// Whether there is a best policy to find.
  bool chooses() const { return !question_.problem.policy && question_.model.action_count() > 1; }
  IterationOptions precision() const;
  bool is_narrow(double lower, double upper) const;
  bool does_rounding_matter(const Vector& h) const;
  std::optional<Enclosure> several_classes(OpenBox& open, Family& family);
  std::optional<Side> fit(OpenBox& open, Family& family, int side, double gain);
  bool solve(OpenBox& open, Side& bound, int side, double gain);
  bool solve_exactly(OpenBox& open, Side& bound, int side);
  std::optional<FarCover> try_to_clip(const Family& family, bool may_give_up);
  void add_policy(PolicyTable choices, PolicyPtr outside, Enclosure& result) const;
  void add_times(const std::function<Vector()>& find, Enclosure& result) const;

  Question& question_;
  History& history_;
  const SolveOptions& options_;
  bool can_clip_ = true;
  int given_up_ = 0;
};

}  // namespace foster
