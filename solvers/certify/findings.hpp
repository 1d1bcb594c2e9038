#pragma once

#include "solvers/certify/enclosure.hpp"

namespace foster {

/// The best that has been proved of a cost so far, and the best that has been tested.
class Findings {
 public:
  /// The arguments must outlive this.
  Findings(const Problem& problem, History& history, const SolveOptions& options)
      : problem_(problem), history_(history), options_(options) {}

  /// Takes in a certificate that the checker has passed. `policy` is the one behind its upper bound.
  void add(Certificate certificate, PolicyPtr policy);
  /// Has the checker verify a proposal, or else keeps it as tested. Throws Rejected.
  void add(Enclosure enclosure, const Budget& budget);

  /// Whether the cost is known to the tolerance, or proved infinite.
  bool is_met() const;
  /// The relative width of the proved bounds; infinite without both.
  double proved_error() const { return proved_.cost.relative_error(); }
  bool has_upper_bound() const { return proved_.cost.upper.has_value(); }

  /// The history's result, with a status. `obstacle` is why there is no proof, if there is none.
  Solution conclude(Stop stop, const std::string& cause, const std::string& obstacle);

 private:
  struct Finding {
    Solution::Figure cost;
    std::vector<Solution::Figure> at;
    std::shared_ptr<const Certificate> certificate;
    PolicyPtr policy;
    std::string stand_in;
  };

  void compare_tables(const Enclosure& enclosure);

  const Problem& problem_;
  History& history_;
  const SolveOptions& options_;
  Finding proved_, tested_;
};

}  // namespace foster
