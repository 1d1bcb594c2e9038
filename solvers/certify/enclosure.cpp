#include "solvers/certify/enclosure.hpp"

#include <algorithm>
#include <cmath>

#include "lib/check/exact_table.hpp"
#include "lib/check/rejected.hpp"
#include "lib/policy/parts.hpp"
#include "lib/policy/unknown.hpp"
#include "solvers/certify/exact_tables.hpp"
#include "solvers/certify/finite_bounds.hpp"
#include "solvers/certify/several_classes.hpp"
#include "solvers/exact/tables.hpp"
#include "solvers/linear/vectors.hpp"

namespace foster {
namespace {

/// Moving a wall may never stop it from paying to stay beyond, so after this many tries wide bounds will do.
constexpr int most_given_up = 3;
/// With more rows than this in a state, each with as many jumps, the cells beyond the box are too many to clip.
constexpr std::size_t most_clipped_rows = 40;

/// A short fraction at or a little below x.
Rational rounded_down(double x) {
  if (x == 0) return {};
  const double unit = std::ldexp(1, std::ilogb(x) - 20);
  return Rational(std::floor(x / unit) * unit);
}

/// The policy in question, with any black box within it replaced by its table on the box. Beyond, a proof lets it do
/// anything.
std::string policy_text(const Question& question, const Stencil& stencil) {
  nlohmann::json json = question.problem.policy->to_json();
  const auto* thresholded = dynamic_cast<const ThresholdedPolicy*>(question.problem.policy.get());
  const bool is_inner = thresholded != nullptr;
  nlohmann::json& part = is_inner ? json["inner"] : json;
  if (without_black_boxes(part) == part) return json.dump();
  PolicyTable table{stencil.shared_space(), stencil.patterns().observations()};
  Vector choice;
  stencil.space().for_each([&](StateIndex, const Point& state) {
    action_probabilities(stencil.patterns(), is_inner ? *thresholded->inner() : *question.problem.policy, state,
                         choice);
    table.push_back(&choice);
  });
  part = TablePolicy(question.model, std::move(table), std::make_shared<UnknownPolicy>()).to_json();
  return json.dump();
}

/// By how much a table is on the wrong side of a function, with room for the next solve to differ.
Rational excess_of(const Model& model, const StateSpace& space, const Vector& table, const Continuation& g, int side) {
  const double excess = excess_over_beyond(model, {space, table, g.domain.get(), &g.pieces, false, side});
  require(excess < 1e90, "the relative values are too large for doubles");
  return Rational(excess > 0 ? excess + 1e-6 * largest_size(table) : excess);
}

Vector rounded(const std::vector<Rational>& exact) {
  Vector values(exact.size());
  std::ranges::transform(exact, values.begin(), &Rational::to_double);
  return values;
}

bool has_too_many_cells(const Run& run) {
  const std::vector<Pattern::Row>& rows = run.pattern->rows;
  return rows.size() > most_clipped_rows && rows[0].terms.size() > most_clipped_rows;
}

}  // namespace

IterationOptions Encloser::precision() const {
  return {history_.aim() / (options_.at.empty() ? 30 : 1000), history_.scale()};
}

bool Encloser::is_narrow(double lower, double upper) const {
  return history_.cost_between(lower, upper).relative_error() <= history_.aim() / 1000;
}

bool Encloser::does_rounding_matter(const Vector& h) const {
  return 2e-14 * largest_size(h) * truncation().stencil.fastest_rate() > history_.aim() * history_.scale();
}

void Encloser::add_policy(PolicyTable choices, PolicyPtr outside, Enclosure& result) const {
  result.policy = question_.problem.policy;
  if (result.policy) {
    result.certificate.policy = policy_text(question_, truncation().stencil);
    return;
  }
  result.policy = question_.model.action_count() == 1
                      ? outside
                      : std::make_shared<TablePolicy>(question_.model, std::move(choices), std::move(outside));
  result.certificate.best_policy = result.policy->to_json().dump();
  result.policy = thresholded(result.policy, question_.problem.threshold);
}

/// Adds the table `time`, and what the checker will make of it, near enough.
void Encloser::add_times(const std::function<Vector()>& find, Enclosure& result) const {
  const StateSpace& space = truncation().space();
  const auto is_held = [&](const Point& state) { return space.find(state) != no_state; };
  if (options_.at.empty() || !result.is_checkable || !std::ranges::all_of(options_.at, is_held)) return;
  if (chooses()) return;
  auto& tables = result.certificate.tables;
  try {
    tables["time"] = find();
  } catch (const Rejected&) {
    return;  // The cost is proved all the same, and the values stay estimates.
  }
  result.certificate.at = options_.at;
  for (const Point& state : options_.at) {
    const StateIndex index = space.find(state);
    const double slack = result.cost.error * tables.at("time")[index];
    result.at.push_back(Solution::Figure::between(tables.at("lower")[index] - slack, tables.at("upper")[index] + slack,
                                                  history_.value_unit()));
  }
}

Enclosure Encloser::closed(bool in_many_digits) {
  Truncation& whole = truncation();
  const FiniteSolution& solution = whole.solution;
  Enclosure result{question_.draft(Certificate::Theorem::bounds, {})};
  Certificate& certificate = result.certificate;
  certificate.space = whole.stencil.shared_space();
  const auto outside =
      std::make_shared<Rule>(question_.model, question_.model.action_count() == 1 ? "uniform" : "maxweight");
  if (in_many_digits) {
    ExactTables tables(question_, whole.stencil, std::bind_front(&Encloser::is_narrow, this));
    tables.solve({});
    certificate.exact_tables = {{"lower", tables.values}, {"upper", tables.values}};
    if (!tables.lower_gains.empty())
      certificate.exact_tables.insert({{"lower gains", tables.lower_gains}, {"upper gains", tables.upper_gains}});
    result.cost = history_.cost_between(tables.bounds.lower, tables.bounds.upper);
    add_policy(chooses() ? tables.policy() : PolicyTable(), outside, result);
    if (tables.lower_gains.empty()) result.lower = result.upper = rounded(tables.values);
    return result;
  }
  certificate.tables["upper"] = certificate.tables["lower"] = flushed(solution.h);
  result.cost = history_.cost_between(solution.gains.empty() ? solution.bracket.lower : solution.gain - solution.error,
                                      solution.gains.empty() ? solution.bracket.upper : solution.gain + solution.error);
  add_policy(chooses() ? minimiser_table(whole.stencil, solution) : PolicyTable(), outside, result);
  if (solution.gains.empty() && does_rounding_matter(solution.h)) {
    std::array sides{solution, solution};
    for (const int side : {0, 1})
      leave_room_for_rounding(whole.stencil, side == 0 ? whole.control : Control{solution.weights}, whole.plan,
                              2 * side - 1, sides[side], question_.budget());
    certificate.tables = {{"lower", sides[0].h}, {"upper", sides[1].h}};
    result.cost = history_.cost_between(sides[0].bracket.lower, sides[1].bracket.upper);
  }
  if (!solution.gains.empty() && whole.patterns->rounded_laws().empty()) add_gain_tables(whole, certificate);
  if (!solution.gains.empty() && !whole.patterns->rounded_laws().empty())
    result.cost = history_.cost_between(solution.bracket.lower, solution.bracket.upper);
  add_times([&] { return hitting_times(whole.stencil, solution.weights, whole.plan, {}, question_.budget()); }, result);
  return result;
}

/// The level is on the safe side of the cost, so that the function never limits the bound.
std::optional<Encloser::Side> Encloser::fit(OpenBox& open, Family& family, int side, double gain) {
  Side bound{.level = rounded_down(side * gain) * side};
  bound.beyond = open.fit(family, side, 1, bound.level);
  bound.is_stand_in = family.policy().stands_in;
  return bound.beyond ? std::optional(std::move(bound)) : std::nullopt;
}

bool Encloser::solve(OpenBox& open, Side& bound, int side, double gain) {
  const Truncation& clipped = truncation();
  FiniteSolution& solution = bound.solution = {clipped.solution.h};
  SolverPlan plan = clipped.plan;
  IterationOptions options = precision();
  // Any policy whose cost is near enough will do.
  if (side > 0)
    options.low_enough =
        gain + (options_.at.empty() && !options_.tables ? 0.25 * options_.tolerance * history_.scale() : 0);
  const auto excess = [&] { return excess_of(question_.model, clipped.space(), solution.h, *bound.beyond, side); };
  const bool is_lifted = open.lift(*bound.beyond, side, excess(), [&] {
    // The clipped problem's policy may park at a wall, which is dear here.
    RowTable first = solution.weights.empty()
                         ? homeward_policy(clipped.stencil, clipped.control, clipped.solution.h, &clipped.space().box())
                         : RowTable();
    solution = solve_finite(open.stencil(), clipped.control, plan, std::move(solution.h), std::move(first), options,
                            question_.budget());
    solution.h = flushed(std::move(solution.h));
    if (solution.gains.empty() && does_rounding_matter(solution.h))
      leave_room_for_rounding(open.stencil(), clipped.control, plan, side, solution, question_.budget());
    // A rule that stands in keeps control until the start, so its function need not cover the black box's table.
    return bound.is_stand_in ? 0 : excess();
  });
  if (!is_lifted || !std::isfinite(solution.bracket.width())) return false;
  bound.bound = side > 0 ? solution.bracket.upper : solution.bracket.lower;
  if (side > 0 && chooses()) bound.choices = minimiser_table(open.stencil(), solution);
  return true;
}

bool Encloser::solve_exactly(OpenBox& open, Side& bound, int side) {
  Continuation& g = *bound.beyond;
  ExactTables tables(question_, truncation().stencil, std::bind_front(&Encloser::is_narrow, this));
  const bool is_lifted = open.lift(g, side, 0, [&] {
    tables.solve(
        [&](const Point& state) { return g.piece_at(state).at<Rational>(state) + Rational(g.others_at(state)); });
    require(is_narrow(tables.bounds.lower, tables.bounds.upper), "the relative values need too many digits");
    return excess_over_beyond({truncation().space(), tables.values, g.domain.get(), &g.pieces}, side);
  });
  bound.bound = side > 0 ? tables.bounds.upper : tables.bounds.lower;
  if (!question_.problem.policy) bound.choices = tables.policy();
  bound.solution.h = rounded(bound.exact = std::move(tables.values));
  return is_lifted;
}

/// Empty if the model is of a kind that clipping cannot bound.
std::optional<FarCover> Encloser::try_to_clip(const Family& family, bool may_give_up) {
  can_clip_ &= std::ranges::none_of(truncation().stencil.runs(), has_too_many_cells) &&
               !question_.mixer.for_cells().moves().open_laws().are_met;
  const double most_loss = may_give_up && given_up_ < most_given_up ? options_.tolerance * history_.scale() : infinity;
  const Conduct& conduct = family.policy().stands_in ? family.policy().conduct : question_.conduct;
  std::optional<FarCover> cover;
  if (can_clip_)
    try_to_prove([&] { cover = cover_far_states(question_, conduct, truncation(), precision(), most_loss); });
  question_.budget().check_time();
  can_clip_ = cover.has_value();
  return cover;
}

std::optional<Enclosure> Encloser::several_classes(OpenBox& open, Family& family) {
  Truncation& clipped = truncation();
  const std::optional<Interval> bounds =
      history_.short_of_landmarks ? std::nullopt : bound_several_classes(question_, clipped, open, family);
  history_.walls = bounds ? open.blame(history_.walls, bounds->upper - bounds->lower) : all_walls(question_.model);
  if (!bounds) return std::nullopt;
  Enclosure result{.is_checkable = false, .cost = history_.cost_between(bounds->lower, bounds->upper)};
  add_policy(question_.problem.policy ? PolicyTable() : minimiser_table(clipped.stencil, clipped.solution),
             family.policy().inner, result);
  return result;
}

std::optional<Enclosure> Encloser::open(Family& family, bool in_many_digits, bool may_give_up) {
  Truncation& clipped = truncation();
  const Stencil& stencil = clipped.stencil;
  clipped.find_law(history_.is_stiff() ? 1e-9 : 0.2);
  OpenBox open(clipped);
  if (history_.has_several_gains() && clipped.patterns->rounded_laws().empty()) return several_classes(open, family);
  // Where doubles have failed, the law still gives the cost, since elimination finds it with no subtraction.
  const double gain = history_.is_stiff() ? clipped.mean_cost() : clipped.solution.gain;
  const auto solve_side = [&](std::optional<Side>& bound, int side) {
    if (bound && !(in_many_digits ? solve_exactly(open, *bound, side) : solve(open, *bound, side, gain))) bound.reset();
  };
  std::optional<Side> upper = std::isfinite(gain) ? fit(open, family, 1, gain) : std::nullopt;
  const bool stands_in = family.policy().stands_in;
  if (!upper || (stands_in && open.leaving_share() > history_.aim())) {
    if (!history_.short_of_landmarks) history_.walls = all_walls(question_.model);
    return std::nullopt;
  }

  std::optional<Side> lower;
  const auto bound_by_function = [&] {
    try_to_prove([&] { lower = fit(open, family, -1, gain); });
    solve_side(lower, -1);
  };
  const bool prefers_function = in_many_digits || does_rounding_matter(clipped.solution.h);
  if (prefers_function) bound_by_function();
  const double small_loss = 0.3 * options_.tolerance * history_.scale();
  const bool is_close = lower && lower->bound > gain - small_loss;
  const std::optional<FarCover> cover = in_many_digits || is_close ? std::nullopt : try_to_clip(family, may_give_up);
  if (!prefers_function && (!cover || cover->loss > small_loss)) bound_by_function();
  const FiniteSolution& own = clipped.solution;
  const double clipped_bound = own.gains.empty() ? own.bracket.lower : own.gain - own.error;
  const bool clips = cover && cover->loss < infinity && (!lower || lower->bound < clipped_bound);
  if (clips) lower = Side{.bound = clipped_bound, .solution = {flushed(own.h)}};
  if (!lower && cover) {
    ++given_up_;
    cover->blame(history_.walls);
    return std::nullopt;
  }
  if (lower) solve_side(upper, 1);
  if (!lower || !upper) {
    if (!history_.short_of_landmarks) history_.walls = all_walls(question_.model);
    return std::nullopt;
  }

  const ClosedSet* closed = family.closed();
  Enclosure result{question_.draft(Certificate::Theorem::bounds, closed != nullptr ? *closed : ClosedSet()),
                   closed != nullptr && !stands_in};
  if (stands_in)
    result.stand_in = family.policy().inner->to_json().value("name", "the policy's own action halfway to the walls");
  Certificate& certificate = result.certificate;
  certificate.space = stencil.shared_space();
  add_policy(std::move(upper->choices), family.policy().inner, result);
  for (const auto& [name, side] : {std::pair("lower", &*lower), std::pair("upper", &*upper)}) {
    if (in_many_digits) certificate.exact_tables[name] = std::move(side->exact);
    if (!in_many_digits) certificate.tables[name] = side->solution.h;
    if (!side->beyond) continue;
    certificate.functions[name] = side->beyond->pieces;
    certificate.constants[name + std::string(" outside")] = side->level;
  }
  certificate.constants.insert({{"lower ceiling", 0}, {"upper floor", 0}, {"time outside", -1}, {"time floor", 0}});
  result.cost = history_.cost_between(lower->beyond ? std::min(lower->bound, lower->level.to_double()) : lower->bound,
                                      std::max(upper->bound, upper->level.to_double()));

  const double loss = std::clamp(gain - *result.cost.lower, 0.0, result.cost.error);
  const bool is_lower_to_blame = loss > result.cost.error / 2;
  history_.walls = open.blame(history_.walls, result.cost.error - (is_lower_to_blame ? loss : 0));
  if (is_lower_to_blame && clips) FarCover{loss, cover->is_guilty}.blame(history_.walls);
  for (Wall& wall : is_lower_to_blame && !clips ? history_.walls : std::span<Wall>()) {
    wall.error += loss;
    wall.is_wary = true;
  }

  const auto find_times = [&] {
    std::optional<Continuation> clock = open.fit(family, 1, 0, -1);
    Vector times;
    SolverPlan plan = clipped.plan;
    const auto solve_times = [&] {
      times =
          hitting_times(open.stencil(), upper->solution.weights, plan, open.stencil().exit_costs(), question_.budget());
      return excess_of(question_.model, stencil.space(), times, *clock, 1);
    };
    require(clock && open.lift(*clock, 1, 0, solve_times), "no function bounds the time to the start");
    certificate.functions["time"] = std::move(clock->pieces);
    return times;
  };
  if (!in_many_digits) add_times(find_times, result);
  result.lower = std::move(lower->solution.h);
  result.upper = std::move(upper->solution.h);
  return result;
}

}  // namespace foster
