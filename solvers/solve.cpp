#include "solvers/solve.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lib/check/rejected.hpp"
#include "lib/policy/parts.hpp"
#include "solvers/certify/conservation.hpp"
#include "solvers/certify/family_search.hpp"
#include "solvers/certify/findings.hpp"
#include "solvers/certify/frontier.hpp"
#include "solvers/certify/polynomial_bounds.hpp"

namespace foster {
namespace {

/// A finite model with more states than this, or a longer side, is first tried on a part, like an infinite one.
constexpr double large_finite_model = 3e6;
constexpr Int long_finite_side = 20'000;
/// Leaving costs more than clipping does, so the upper bound lags the truncated cost by about this factor.
constexpr double upper_lag = 30;
/// Truncations in a row, past the landmarks and with their cost settled, that may fail to narrow the bounds.
constexpr int patience = 4;
/// With no bounds in hand, a truncation of this many states is the last if its cost has settled or keeps rising.
constexpr StateIndex hopeless_size = 300'000;

/// Up to this many states, many digits are cheap enough to use before doubles have been given every chance.
constexpr StateIndex small_size = 3000;

/// Past this many states, a linear program is cheap beside the next truncation, and may be exact.
constexpr StateIndex costly_size = 10'000;

/// Unless the model's cells, of which each gives it rows, take more memory than this.
constexpr double few_cells_bytes = 1e6;

bool is_small(const Box& ranges) {
  double states = 1;
  for (const Range& range : ranges) {
    if (!range.is_bounded() || range.size() > long_finite_side) return false;
    states *= is_long({.range = range}) ? double(range.size()) : 1;
  }
  return states <= large_finite_model;
}

/// The one loop: take a set of states, solve on it, bound the cost with a function for the states beyond, and grow
/// where the exits cause the gap. When an argument fails, the next takes over the same sequence of sets.
class Refinement {
 public:
  Refinement(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget)
      : model_(model),
        options_(options),
        budget_(budget),
        question_(model, problem, budget.share(0.85)),
        history_(model, problem, options, question_.budget()),
        findings_(problem, history_, options) {}

  Solution run() {
    std::optional<Stop> stop;
    std::string cause;
    try {
      for (stop = prepare(); !stop;) stop = step();
    } catch (const OutOfBudget& error) {
      stop = question_.budget().is_out_of_time() ? Stop::out_of_time : Stop::out_of_memory;
      cause = error.what();
      submit();
    }
    if (stop == Stop::stalled) cause = "the bounds stopped narrowing";
    if (stop == Stop::no_argument) {
      cause = history_.short_of_landmarks ? "the box stops short of a constant that the state is compared with"
                                          : "no function is found that bounds the cost beyond the box";
    }
    return findings_.conclude(*stop, cause, obstacle_);
  }

 private:
  /// All that needs no truncation.
  std::optional<Stop> prepare() {
    const bool is_fixed = !options_.box.empty();
    try_to_prove([&] { question_.ranges = conserved_ranges(history_.patterns()); });
    const bool is_bounded = std::ranges::all_of(question_.ranges, &Range::is_bounded);
    if (has_many_dimensions(model_) && !is_bounded && !is_fixed && options_.proves) bound_by_polynomials();
    if (findings_.is_met() && options_.at.empty()) return Stop::met;

    const bool is_conserved = is_bounded && !model_.is_finite();
    if (is_fixed || !(is_conserved || is_small(question_.ranges))) {
      std::optional<Certificate> unstable;
      family_ = search_.from_model(history_.patterns(),
                                   options_.proves && !findings_.has_upper_bound() ? &unstable : nullptr);
      obstacle_ = search_.obstacle();
      if (unstable) findings_.add(std::move(*unstable), nullptr);
      if (unstable) return Stop::met;
    }
    frontier_.emplace(question_, history_, options_);
    aims_at_whole_ = model_.is_finite() && !family_ && !is_fixed && is_small(question_.ranges);
    return std::nullopt;
  }

  void bound_by_polynomials() {
    has_tried_polynomials_ = true;
    try_to_prove([&] {
      Question early(model_, question_.problem, budget_.share(0.5));
      Certificate certificate = polynomial_bounds(early);
      PolicyPtr policy;
      if (!certificate.best_policy.empty())
        policy = thresholded(policy_from_json(model_, nlohmann::json::parse(certificate.best_policy)),
                             question_.problem.threshold);
      findings_.add(std::move(certificate), std::move(policy));
    });
  }

  /// One turn of the loop.
  std::optional<Stop> step() {
    if (aims_at_whole_) return warm_up();
    const double began = budget_.seconds();
    history_.add(history_.solve(next_states()));
    const Truncation& now = *history_.result.truncation;
    if (now.stencil.is_whole() && tails_may_stay_) {
      const Frontier::Tails tails = frontier_->follow_tails(now.stencil);
      if (tails == Frontier::Tails::stay) return bound_whole();
      tails_may_stay_ = tails == Frontier::Tails::reach_more;
      if (tails_may_stay_) family_.reset();
      if (tails_may_stay_) return std::nullopt;
    }

    double wall_error = 0;
    for (const Wall& wall : history_.walls) wall_error += wall.error;
    const double scale = history_.scale();
    const bool is_late = !history_.short_of_landmarks && wall_error < 0.1 * scale && is_short_of_time(began);
    const bool is_promising = frontier_->covers_policy() &&
                              (is_late || history_.is_stiff() || wall_error <= std::max(history_.aim(), 1e-3) * scale);
    target_ = 0.3 * history_.aim() * scale / upper_lag;
    bool narrowed = false;
    if (is_promising || frontier_->is_fixed()) {
      if (!family_ && find_family(now)) return grow(false);
      narrowed = bound(!is_late && !frontier_->is_fixed());
    }

    const bool has_settled = (is_promising && best_) || history_.is_stiff() ||
                             history_.result.cost.relative_error() <= std::max(options_.tolerance, 1e-6);
    idle_ = narrowed || !has_settled || history_.short_of_landmarks ? 0 : idle_ + 1;
    if (is_done() || frontier_->is_fixed() || idle_ >= patience || is_hopeless(now)) return finish_argument(now);
    const bool wants_only_cost = options_.proves && options_.at.empty() && !options_.tables && !model_.is_finite();
    if (wants_only_cost && !has_tried_polynomials_ && !is_promising && now.stencil.size() > costly_size &&
        question_.mixer.moves().bytes() < few_cells_bytes) {
      bound_by_polynomials();
      if (findings_.is_met()) return Stop::met;
    }
    return grow(is_promising && !narrowed);
  }

  /// A finite model is solved roughly on ever larger parts, only for a good start on the whole.
  std::optional<Stop> warm_up() {
    if (!frontier_->is_small_part()) {
      frontier_->grow_to_likely_ranges();
    } else if (!history_.warm_up(frontier_->states(nullptr)).stencil.is_whole()) {
      frontier_->grow_everywhere();
      return std::nullopt;
    }
    aims_at_whole_ = false;
    return std::nullopt;
  }

  bool is_proving() const { return family_ && family_->closed() != nullptr; }

  bool is_hopeless(const Truncation& now) const {
    if (family_ && family_->is_hopeless()) return true;
    if (!history_.keeps_rising()) return idle_ > 0 && !best_ && now.stencil.size() > hopeless_size / 3;
    return now.stencil.size() > (is_proving() ? 10 : 1) * hopeless_size || now.solution.gain > options_.ceiling;
  }

  /// Takes what the argument at hand has given, and goes on with another if that is too little.
  std::optional<Stop> finish_argument(const Truncation& now) {
    const bool had_bounds = best_.has_value();
    const bool was_passed = submit();
    if (findings_.is_met()) return Stop::met;
    if (had_bounds && !was_passed && family_ && family_->leave_more_room()) return grow(false);
    if (!history_.keeps_rising() && change_argument(now, was_passed)) return grow(false);
    return !had_bounds ? Stop::no_argument : frontier_->is_fixed() ? Stop::fixed : Stop::stalled;
  }

  StateSpace next_states() {
    try {
      return frontier_->states(family_ ? family_->closed() : nullptr);
    } catch (const Rejected& error) {
      obstacle_ = error.what();
      family_.reset();
      searches_left_ = 0;
      return frontier_->states(nullptr);
    }
  }

  std::optional<Stop> grow(bool is_stuck) {
    frontier_->grow(target_, !is_proving() || !frontier_->covers_policy() || is_stuck);
    return std::nullopt;
  }

  /// Once a truncation takes a real share of the time, wide bounds in hand are worth having.
  bool is_short_of_time(double began) const {
    const double allowed = budget_.max_seconds - started_;
    const bool is_short = budget_.seconds() - began > 0.03 * allowed || budget_.seconds() - started_ > 0.3 * allowed;
    if (is_short) budget_.record_lack_of_time();
    return is_short;
  }

  /// Says whether it found one that needs other states. A test at samples cannot see a landmark, so it waits for those.
  bool find_family(const Truncation& now) {
    if (searches_left_ > 0) family_ = search_.from_solution(now);
    if (family_) return true;
    if (history_.short_of_landmarks && !frontier_->is_fixed()) return false;
    if (--searches_left_ <= 0 || frontier_->is_fixed() || !search_.may_learn()) family_ = search_.tested(now);
    return false;
  }

  /// After a failure, turns to more digits or to a test in place of a proof. False if neither is left.
  bool change_argument(const Truncation& now, bool are_bounds_wide) {
    idle_ = 0;
    const bool may_be_rounding = !frontier_->is_fixed() && are_bounds_wide && digits_ == Digits::few;
    if (may_be_rounding && now.patterns->rounded_laws().empty() && !history_.has_several_gains()) {
      digits_ = Digits::many;
      return true;
    }
    if (!is_proving() || findings_.proved_error() <= loosest_tolerance) return false;
    if (history_.has_several_gains() || (are_bounds_wide && frontier_->is_fixed())) return false;
    if (obstacle_.empty()) obstacle_ = "no polynomial bounds the cost closely beyond the box";
    family_ = search_.tested(now);
    return true;
  }

  Stop bound_whole() {
    std::optional<Enclosure> unproved;
    for (const bool in_many_digits : {false, true}) {
      if (const auto failure = try_to_prove([&] { best_ = encloser_.closed(in_many_digits); })) obstacle_ = *failure;
      // Only irrational numbers keep the checker from a table with one gain, whose residuals are then the estimate.
      if (best_ && !model_.graph.is_exact() && history_.result.truncation->solution.gains.empty()) unproved = best_;
      if (submit()) unproved.reset();
      if (findings_.is_met()) return Stop::met;
    }
    if (unproved && !findings_.has_upper_bound()) {
      unproved->is_checkable = false;
      findings_.add(std::move(*unproved), budget_);
      if (findings_.is_met()) return Stop::met;
    }
    question_.budget().check_time();
    return Stop::stalled;
  }

  /// Encloses the cost on the last truncation, and says whether the bounds narrowed.
  bool bound(bool may_give_up) {
    if (!family_ || (family_->closed() == nullptr && history_.short_of_landmarks)) return false;
    if (history_.is_stiff() && digits_ == Digits::few && history_.result.truncation->stencil.size() < small_size)
      digits_ = Digits::many;
    std::optional<Enclosure> enclosure;
    const auto enclose = [&] { enclosure = encloser_.open(*family_, digits_ == Digits::many, may_give_up); };
    std::optional<std::string> failure = try_to_prove(enclose);
    if (failure && digits_ == Digits::many) {
      digits_ = Digits::no_more;
      failure = try_to_prove(enclose);
    }
    if (!enclosure) question_.budget().check_time();
    if (failure) obstacle_ = *failure;
    if (history_.has_several_gains() && obstacle_.empty())
      obstacle_ = "the closed classes of an infinite model have different costs";
    if (!enclosure) return false;

    const Solution::Figure& cost = enclosure->cost;
    const bool narrowed = !best_ || cost.error < 0.7 * best_->cost.error || cost.relative_error() <= options_.tolerance;
    target_ = 0.5 * std::min(options_.tolerance, upper_lag * history_.aim()) * history_.scale() *
              std::min(1.0, options_.tolerance / worst_value(*enclosure));
    if (narrowed || cost.error < best_->cost.error) best_ = std::move(enclosure);
    return narrowed;
  }

  static double worst_value(const Enclosure& enclosure) {
    double worst = 1e-300;
    for (const Solution::Figure& at : enclosure.at) worst = std::max(worst, at.relative_error());
    return worst;
  }

  bool is_done() const {
    // The checker adds its rounding and the tails.
    const double enough =
        0.98 *
        std::min(options_.tolerance, best_ && best_->is_checkable && options_.proves ? infinity : loosest_tolerance);
    if (!best_ || best_->cost.relative_error() > enough) return false;
    if (digits_ == Digits::many) return true;
    // Whoever asks for tables or an estimate reads the truncation itself, so its own cost should have settled too.
    if ((options_.tables || !options_.proves) && history_.result.cost.relative_error() > history_.aim() &&
        history_.result.truncation->stencil.size() < hopeless_size)
      return false;
    return best_->at.empty() || !options_.proves ? history_.values_settled() : worst_value(*best_) <= enough;
  }

  /// Hands the best proposal to the checker, and says whether it passed.
  bool submit() {
    if (!best_) return false;
    const auto failure = try_to_prove([&] { findings_.add(*std::exchange(best_, std::nullopt), budget_); });
    if (failure) obstacle_ = *failure;
    return !failure;
  }

  enum class Digits : std::uint8_t { few, many, no_more };

  const Model& model_;
  const SolveOptions& options_;
  const Budget& budget_;
  double started_ = budget_.seconds();
  Question question_;
  History history_;
  Findings findings_;
  FamilySearch search_{question_};
  Encloser encloser_{question_, history_, options_};
  std::optional<Frontier> frontier_;
  std::unique_ptr<Family> family_;
  std::optional<Enclosure> best_;
  std::string obstacle_;  // to a proof
  Digits digits_ = Digits::few;
  bool aims_at_whole_ = false;  // and is only warming up on the way there
  bool tails_may_stay_ = true;
  bool has_tried_polynomials_ = false;
  double target_ = 0;  // for the sum of the walls' errors
  int searches_left_ = 2;
  int idle_ = 0;
};

}  // namespace

bool has_many_dimensions(const Model& model) { return model.unbounded_count() >= 5; }

Solution solve(const Model& model, const Problem& problem, const SolveOptions& options, const Budget& budget) {
  if (!(options.tolerance > 0)) throw InputError("the tolerance must be positive, not {:g}", options.tolerance);
  const PulseScope scope(budget);
  const double started = budget.seconds();
  Solution result = Refinement(model, problem, options, budget).run();
  result.seconds = budget.seconds() - started;
  return result;
}

Solution estimate(const Model& model, const Problem& problem, SolveOptions options, const Budget& budget) {
  options.proves = false;
  return solve(model, problem, options, budget);
}

PolicyPtr found_policy(const Solution& solution, const Problem& problem) {
  return problem.policy ? problem.policy : solution.best_policy;
}

}  // namespace foster
