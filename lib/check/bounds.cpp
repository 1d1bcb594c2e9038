// Two-sided bounds on an average cost: from tables on a box, or from polynomials alone.
#include <algorithm>

#include "lib/check/argument.hpp"
#include "lib/check/exact_table.hpp"
#include "lib/check/far.hpp"
#include "lib/check/table_tails.hpp"

namespace foster {
namespace {

double below(double value, double error) { return (Interval(value) - Interval(error)).lower; }
double above(double value, double error) { return (Interval(value) + Interval(error)).upper; }

double largest_size(std::span<const double> values) {
  return std::abs(std::ranges::max(values, {}, [](double value) { return std::abs(value); }));
}

class TableBounds {
 public:
  explicit TableBounds(Argument& argument)
      : argument_(argument), certificate_(argument.certificate), model_(argument.model), space_(*certificate_.space) {
    require(space_.dimension() == model_.state_size(), "the table does not fit the model");
    for (int i = 0; i < model_.state_size(); ++i) {
      const Range& range = model_.state[i].range;
      require(range.contains(space_.box()[i].min) && range.contains(space_.box()[i].max), "the box is out of range");
    }
    start_ = space_.find(model_.start());
    require(start_ != no_state, "the table misses the start");
    // With no domain the table must be closed by itself, which table_residuals() checks.
    if (certificate_.domain.pieces.empty()) return;
    argument.close_domain({});
    require_table_fills_domain(model_, space_, certificate_.domain);
  }

  Conclusion conclude() {
    Conclusion result;
    const PolicyPtr policy = argument_.bounding_policy();
    require(!is_exact_ || (certificate_.tables.empty() && certificate_.at.empty()), "exact tables prove only the cost");
    if (certificate_.tables.contains("lower gains") || certificate_.exact_tables.contains("lower gains")) {
      result.cost = {.lower = by_gains("lower", argument_.actors()), .upper = by_gains("upper", {policy.get()})};
      require(!argument_.mixer.has_tails(), "gains need exact draws");
      return result;
    }
    const bool clips = !certificate_.domain.pieces.empty() && !certificate_.functions.contains("lower") && !is_exact_;
    result.cost = {.lower = clips ? clipped_bound() : bound("lower", -1, argument_.actors(), {}),
                   .upper = bound("upper", 1, {policy.get()}, {})};
    if (!certificate_.at.empty()) result.at = relative_values(result.cost);
    return result;
  }

 private:
  /// Exact tables that are closed by themselves take the true laws, and so leave argument_.mixer with no tails.
  Mixer& mixer() {
    return is_exact_ && certificate_.domain.pieces.empty() ? argument_.mixer.true_laws() : argument_.mixer;
  }

  /// Call this once the residuals of a table have met the laws of all its states.
  const Tails& tails() {
    if (tails_) return *tails_;
    tails_ = argument_.lattice.tails();
    if (tails_->open.are_met) tails_->pinned = argument_.mixer.moves().rounded_laws();
    if (certificate_.domain.pieces.empty() && argument_.mixer.has_tails()) {
      tails_ =
          table_tails(argument_.mixer, argument_.mixer.moves().rounded_laws(), space_, [this](const Point& landing) {
            require(space_.find(landing) != no_state, "the tail of a draw leaves the table");
          });
    }
    return *tails_;
  }

  /// A bounded h with residual at least L in every state, whatever the action, shows that the cost is at least L.
  double clipped_bound() {
    const std::span<const double> h = argument_.table("lower");
    double least = table_residuals(argument_.mixer, {space_, h, nullptr, nullptr, true}, argument_.actors()).lower;
    require(!tails().open.are_met, "a law that reads the state needs a function beyond the box");
    const Tails::Error error = tails().of_cost() + tails().of_bounded(2 * largest_size(h));
    least = below(least, error.over(model_, space_.box()));
    for_each_far_residual(argument_.mixer, space_, h, argument_.conduct(), error,
                          [&](StateIndex, const FarResidual& far) { least = std::min(least, far.bound); });
    require(std::isfinite(least), "the residual beyond the box has no lower bound");
    return least;
  }

  /// What a bound needs to know of a table.
  struct Reading {
    Interval residuals;
    double largest = 0;
    bool is_behind = true;  // whether it stays on its side of the function that continues it
  };

  Reading read(const std::string& name, int side, const Piecewise* beyond, const Actors& actors,
               const ResidualOptions& options) {
    if (is_exact_) {
      const ExactFunction h{space_, argument_.exact_table(name), &certificate_.domain, beyond};
      return {exact_residuals(mixer(), h, actors).rounded(),
              Interval(std::ranges::max(h.values, {}, &Rational::abs)).magnitude(),
              beyond == nullptr || excess_over_beyond(h, side) <= 0};
    }
    const TableFunction h{space_, argument_.table(name), &certificate_.domain, beyond, false, side};
    return {table_residuals(argument_.mixer, h, actors, options), largest_size(h.values),
            beyond == nullptr || excess_over_beyond(model_, h) <= 0};
  }

  /// With side 1: the U for which the table `name`, continued beyond the box by the function of that name, is bounded
  /// below and has residual at most U. Then the actors cost at most U. With side -1 every inequality is turned.
  double bound(const std::string& name, int side, const Actors& actors, const ResidualOptions& options) {
    const Piecewise* beyond =
        certificate_.functions.contains(name) ? &argument_.function(name, certificate_.domain) : nullptr;
    const Reading table = read(name, side, beyond, actors, options);
    double error = tails().of_capped(model_, space_.box(), table.largest, beyond != nullptr ? *beyond : Piecewise());
    if (options.with_cost) error = above(error, tails().of_cost().over(model_, space_.box()));
    const double inside = above(side > 0 ? table.residuals.upper : -table.residuals.lower, error);
    require(std::isfinite(inside), "a residual is not finite");
    if (beyond == nullptr) {
      require(tails().draws == 0 || box_holds_domain(), "a tail may leave the table");
      return side * inside;
    }

    // From outside, a jump into the box lands on a value no worse than the polynomial's.
    require(table.is_behind, side > 0 ? "the table rises above the function that continues it"
                                      : "the table falls below the function that continues it");
    const Rational outside = argument_.constant(name + " outside") * side;
    const Conduct conduct = actors.policy != nullptr ? actors.policy->conduct() : argument_.conduct();
    argument_.lattice.check(name + (side > 0 ? " is bounded below" : " is bounded above"),
                            {.conduct = conduct,
                             .standing = scaled(*beyond, side),
                             .constant = argument_.constant(name + (side > 0 ? " floor" : " ceiling"))});
    argument_.lattice.check(name, {.conduct = conduct,
                                   .cost_weight = options.with_cost ? -side : 0,
                                   .drifting = scaled(*beyond, -side),
                                   .constant = outside,
                                   .outside = space_.box()});
    return side * std::max(inside, Interval(outside).upper);
  }

  bool box_holds_domain() const {
    return std::ranges::all_of(certificate_.domain.pieces, [this](const auto& piece) {
      return hull(certificate_.domain.grid.box(model_, piece.first), space_.box()) == space_.box();
    });
  }

  /// With several closed classes: if g has drift >= 0 and the residual of h is >= g - e, the cost from s is at least
  /// g(s) - e. The upper bound is the same with every inequality turned.
  double by_gains(const std::string& name, const Actors& actors) {
    require(certificate_.domain.pieces.empty(), "gains need a table that is closed by itself");
    const auto conclude = [&](const auto& drift, const Interval& bounds) {
      require(name == "lower" ? drift.lower >= 0 : drift.upper <= 0, "the gains drift the wrong way");
      return name == "lower" ? bounds.lower : bounds.upper;
    };
    if (is_exact_) {
      const std::span<const Rational> gains = argument_.exact_table(name + " gains");
      const ExactInterval excess = exact_residuals(mixer(), {space_, argument_.exact_table(name)}, actors, true, gains);
      return conclude(exact_residuals(mixer(), {space_, gains}, actors, false), (excess + gains[start_]).rounded());
    }
    const std::span<const double> gains = argument_.table(name + " gains");
    const Interval excess = table_residuals(mixer(), {space_, argument_.table(name)}, actors, {.subtracted = gains});
    return conclude(table_residuals(mixer(), {space_, gains}, actors, {.with_cost = false}),
                    Interval(gains[start_]) + excess);
  }

  /// V(s) is the expected sum of c - J until the start is hit, at time tau. So the h behind each bound on J bounds V to
  /// within (U - L) E tau, and a function with drift at most -pace away from the start bounds E tau.
  std::vector<Estimate> relative_values(const Estimate& cost) {
    require(argument_.policy || model_.action_count() == 1, "relative values are proved only under a given policy");
    const double pace = -bound("time", 1, {argument_.bounding_policy().get()}, {.with_cost = false, .skip = start_});
    require(pace > 0, "the start is not shown to be hit again");
    const auto from_start = [&](const char* name, StateIndex state) {
      return Interval(certificate_.tables.at(name)[state]) - Interval(certificate_.tables.at(name)[start_]);
    };
    std::vector<Estimate> values;
    for (const Point& state : certificate_.at) {
      const StateIndex index = int(state.size()) == space_.dimension() ? space_.find(state) : no_state;
      require(index != no_state, "a state asked for is not in the table");
      const Interval slack = index == start_ ? Interval()
                                             : (Interval(*cost.upper) - Interval(*cost.lower)) *
                                                   from_start("time", index) / Interval(pace);
      values.push_back(
          {.lower = (from_start("lower", index) - slack).lower, .upper = (from_start("upper", index) + slack).upper});
    }
    return values;
  }

  Argument& argument_;
  const Certificate& certificate_;
  const Model& model_;
  const StateSpace& space_;
  bool is_exact_ = !certificate_.exact_tables.empty();
  StateIndex start_ = no_state;
  std::optional<Tails> tails_;
};

}  // namespace

Conclusion conclude_bounds(Argument& argument) {
  require(argument.certificate.space != nullptr, "there is no table");
  return TableBounds(argument).conclude();
}

Conclusion conclude_polynomial_bounds(Argument& argument) {
  const Certificate& certificate = argument.certificate;
  const Conduct conduct = argument.conduct();
  const Regularity regularity = argument.close_domain(conduct);
  Conclusion result;
  if (certificate.functions.contains("upper")) {
    const Piecewise& h = argument.function("upper", certificate.domain);
    const Conduct own = argument.bounding_policy()->conduct();
    // The domain is closed under the class, so a policy known less exactly than that is no use.
    require(own.is_one_policy() || argument.policy, "the policy behind the upper bound is not known exactly");
    argument.lattice.check("upper is bounded below",
                           {.conduct = own, .standing = h, .constant = argument.constant("upper floor")});
    argument.lattice.check(
        "upper",
        {.conduct = own, .cost_weight = -1, .drifting = scaled(h, -1), .constant = argument.constant("upper")});
    result.cost.upper = Interval(argument.constant("upper")).upper;
  }
  if (certificate.functions.contains("lower")) {
    const Piecewise& h = argument.function("lower", certificate.domain);
    if (certificate.functions.contains("moment")) {
      // Then the integral of E h up to time t is O(t), whatever the rates.
      const Piecewise& moment = argument.function("moment", certificate.domain);
      argument.lattice.check("moment is bounded below",
                             {.conduct = conduct, .standing = moment, .constant = argument.constant("moment floor")});
      argument.lattice.check("moment", {.conduct = conduct,
                                        .drifting = scaled(moment, -1),
                                        .standing = scaled(h, -1),
                                        .constant = argument.constant("moment")});
    } else {
      check_drift_averages_to_zero(argument, argument.lattice, regularity, h);
    }
    argument.lattice.check(
        "lower", {.conduct = conduct, .cost_weight = 1, .drifting = h, .constant = -argument.constant("lower")});
    result.cost.lower = Interval(argument.constant("lower")).lower;
  }
  return result;
}

void check_drift_averages_to_zero(Argument& argument, Lattice& lattice, const Regularity& regularity,
                                  const Piecewise& h) {
  require(regularity.bounded, "rates or jumps are unbounded");
  require(argument.constant("cost slope").sign() > 0, "the cost is not shown to grow");
  int degree = 2;
  for (const Polynomial& p : h) degree = std::max(degree, p.degree());
  // Across a cut, pieces may differ only below the top degree, or else the drift could be as large as h.
  for (const Polynomial& p : h) require((p - h.front()).degree() < degree, "the pieces differ in their top degree");
  lattice.check("the cost grows", {.conduct = argument.conduct(),
                                   .cost_weight = 1,
                                   .norm_weight = -argument.constant("cost slope"),
                                   .norm_power = degree - 1,
                                   .constant = argument.constant("cost floor")});
}

}  // namespace foster
