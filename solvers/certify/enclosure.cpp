#include "solvers/certify/enclosure.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "lib/check/far.hpp"
#include "lib/policy/parts.hpp"
#include "lib/policy/rule.hpp"
#include "lib/policy/unknown.hpp"
#include "solvers/certify/finite_bounds.hpp"
#include "solvers/exact/tables.hpp"

namespace foster {
namespace {

constexpr int most_far_rounds = 30;
constexpr int most_lifts = 12;
constexpr std::size_t most_samples = 4000;

/// A short fraction at or a little below x.
Rational rounded_down(double x) {
  const double unit = std::ldexp(1, std::ilogb(std::max(std::abs(x), 1e-6)) - 20);
  return Rational(std::floor(x / unit) * unit);
}

/// The problem with open walls, for one function after another.
class OpenBox {
 public:
  OpenBox(const Model& model, const Domain& domain, const Truncation& lower)
      : model_(model), domain_(domain), stencil_(lower.stencil), exits_(stencil_.open_walls()), flux_(exits_.size()) {
    stencil_.for_each_exit(lower.solution.weights, [&](StateIndex state, StateIndex exit, double rate) {
      flux_[exit] += lower.law[state] * rate;
    });
  }

  Stencil& stencil() { return stencil_; }

  /// Where the chain leaves, with every exit given a little weight, so that no direction is neglected.
  std::vector<LyapunovFamily::Sample> samples() const {
    const std::size_t every = exits_.size() / most_samples + 1;
    const double total = std::accumulate(flux_.begin(), flux_.end(), 1e-300);
    std::vector<LyapunovFamily::Sample> result;
    for (std::size_t k = 0; k < exits_.size(); ++k) {
      const double share = flux_[k] / total;
      const double weight =
          (share > 1e-3 ? share : 0) +
          (k % every == 0 ? double(every) * (share > 1e-3 ? 0 : share) + 0.01 * double(every) / double(exits_.size())
                          : 0);
      if (weight > 0) result.push_back({exits_[k], weight});
    }
    return result;
  }

  /// Adds a constant to g until the table that `solve` gives for it lies below it. False if it never does.
  bool lift(Piecewise& g, Vector& table, const std::function<void()>& solve) {
    for (int attempt = 0; attempt < most_lifts; ++attempt) {
      const double excess = excess_over_beyond(model_, {stencil_.space(), table, &domain_, &g});
      if (excess <= 0 && attempt > 0) return true;
      if (!(excess < 1e30)) return false;
      const Polynomial rise(Rational(std::ceil(std::ldexp(std::max(excess, 0.0), attempt + 1)) + 1));
      for (Polynomial& p : g) p += rise;
      for (std::size_t k = 0; k < exits_.size(); ++k) {
        stencil_.exit_costs()[k] = g[domain_.position(domain_.grid.piece_at(exits_[k]))].at<double>(exits_[k]);
      }
      solve();
    }
    return false;
  }

  /// Shares out a gap among the walls, by what the exits through each cost.
  std::vector<Wall> blame(std::vector<Wall> walls, double gap) const {
    const Box& box = stencil_.space().box();
    double total = 0;
    for (Wall& wall : walls) {
      wall.error = 0;
      for (std::size_t k = 0; k < exits_.size(); ++k) {
        const Int position = exits_[k][wall.variable];
        if (wall.upper ? position > box[wall.variable].max : position < box[wall.variable].min)
          wall.error += flux_[k] * stencil_.exit_costs()[k];
      }
      total += wall.error;
    }
    for (Wall& wall : walls) wall.error = total > 0 ? gap * wall.error / total : gap;
    return walls;
  }

 private:
  const Model& model_;
  const Domain& domain_;
  Stencil stencil_;
  std::vector<Point> exits_;
  Vector flux_;
};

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

void add_policy(const Question& question, const Stencil& stencil, const FiniteSolution& solution, PolicyPtr outside,
                Enclosure& result) {
  result.policy = question.problem.policy;
  if (result.policy) {
    result.certificate.policy = policy_text(question, stencil);
    return;
  }
  result.policy =
      question.model.action_count() == 1
          ? outside
          : std::make_shared<TablePolicy>(question.model, minimiser_table(stencil, solution), std::move(outside));
  result.certificate.best_policy = result.policy->to_json().dump();
  result.policy = thresholded(result.policy, question.problem.threshold);
}

/// For each of all_walls(), whether an alternative lies on it and on no other.
std::vector<bool> walls_of(const Truncation& truncation, const std::vector<Alternative>& alternatives) {
  const Model& model = truncation.stencil.model();
  const Box& box = truncation.space().box();
  std::vector<bool> result(2 * box.size());
  for (const Alternative& alternative : alternatives) {
    const Point state = truncation.space().point(alternative.state);
    std::vector<std::size_t> touched;
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (state[i] == box[i].min && state[i] > model.state[i].range.min) touched.push_back(2 * i);
      if (state[i] == box[i].max && state[i] < model.state[i].range.max) touched.push_back(2 * i + 1);
    }
    if (touched.size() == 1) result[touched[0]] = true;
  }
  return result;
}

/// What the checker will make of the tables, near enough.
void add_values(const SolveOptions& options, const StateSpace& space, Enclosure& result) {
  const auto& tables = result.certificate.tables;
  result.certificate.at = options.at;
  for (const Point& state : options.at) {
    const StateIndex index = space.find(state);
    const double slack = result.cost.error * tables.at("time")[index];
    result.at.push_back(
        Solution::Figure::between(tables.at("lower")[index] - slack, tables.at("upper")[index] + slack));
  }
}

}  // namespace

void FarCover::blame(std::vector<Wall>& walls) const {
  for (std::size_t w = 0; w < is_guilty.size(); ++w) {
    if (is_guilty[w]) walls[w].error += loss;
  }
}

FarCover cover_far_states(Question& question, Truncation& truncation, double tolerance, double most_loss) {
  FiniteSolution& solution = truncation.solution;
  const double gain = solution.gain;
  // What these stiffer chains teach would only slow the others. Where the levels stall on one, giving up is cheaper
  // than eliminating.
  SolverPlan plan = truncation.plan;
  plan.can_eliminate &= plan.direct || most_loss == infinity;
  std::vector<Alternative> alternatives;
  for (int round = 0; round < most_far_rounds; ++round) {
    const std::size_t known = alternatives.size();
    const double least = solution.gain - solution.error - tolerance * std::max(1.0, std::abs(solution.gain));
    solution.h = flushed(std::move(solution.h));
    for_each_far_residual(question.mixer, truncation.space(), solution.h, question.conduct, {},
                          [&](StateIndex state, const FarResidual& far) {
                            require(far.bound > -infinity, "the residual falls without bound beyond the box");
                            if (far.bound >= least) return;
                            Alternative& added = alternatives.emplace_back(Alternative{state, 0, far.jumps});
                            added.cost = far.bound - added.drift(solution.h);
                          });
    if (alternatives.size() == known) break;
    FiniteSolution lowered = solve_finite(
        truncation.stencil, truncation.control, plan, solution.h, {},
        {.tolerance = tolerance, .alternatives = alternatives, .least_gain = gain - most_loss}, question.budget());
    if (lowered.is_given_up) return {infinity, walls_of(truncation, alternatives)};
    solution = std::move(lowered);
  }
  return {std::max(0.0, gain - solution.gain), walls_of(truncation, alternatives)};
}

std::optional<Enclosure> enclose(Question& question, LyapunovFamily* family, const ClosedSet& closed, Truncation& lower,
                                 const std::vector<Wall>& walls, const SolveOptions& options, double tolerance) {
  const Model& model = question.model;
  const StateSpace& space = lower.space();
  const double least =
      lower.solution.gains.empty() ? lower.solution.bracket.lower : lower.solution.gain - lower.solution.error;
  const bool wants_values =
      !options.at.empty() && (question.problem.policy || model.action_count() == 1) &&
      std::ranges::all_of(options.at, [&](const Point& state) { return space.find(state) != no_state; });
  Enclosure result;
  Certificate& certificate = result.certificate = question.draft(Certificate::Theorem::bounds, closed);
  certificate.space = lower.stencil.shared_space();
  certificate.tables["lower"] = flushed(lower.solution.h);
  Vector times;
  const auto find_times = [&](const auto& find) {
    try {
      if (wants_values && find()) certificate.tables["time"] = std::move(times);
    } catch (const Rejected&) {
      // The cost is proved all the same, and the values stay estimates.
    }
    if (certificate.tables.contains("time")) add_values(options, space, result);
  };

  if (lower.stencil.is_whole() && (family == nullptr || !closed.has_rounded_draws)) {
    certificate.tables["upper"] = certificate.tables["lower"];
    result.cost = Solution::Figure::between(least, lower.solution.gain + lower.solution.error);
    add_policy(question, lower.stencil, lower.solution,
               std::make_shared<Rule>(model, model.action_count() == 1 ? "uniform" : "maxweight"), result);
    if (!lower.solution.gains.empty() && closed.domain.pieces.empty()) add_gain_tables(lower, certificate);
    find_times([&] {
      return !(times = hitting_times(lower.stencil, lower.solution.weights, lower.plan, {}, question.budget())).empty();
    });
    return result;
  }

  lower.find_law(0.2);
  OpenBox open(model, closed.domain, lower);
  const std::vector<LyapunovFamily::Sample> samples = open.samples();
  const Rational level = rounded_down(least);
  std::optional<Piecewise> g = family->fit(space.box(), 1, level, samples);
  FiniteSolution upper{lower.solution.h};
  SolverPlan plan = lower.plan;
  const double low_enough =
      least + (options.at.empty() && !options.tables ? 0.25 * options.tolerance * std::max(1.0, std::abs(least)) : 0);
  const auto solve = [&] {
    // The lower problem's policy may park at a wall, which is dear here. Any policy whose cost is near enough will do.
    RowTable first = upper.weights.empty()
                         ? homeward_policy(lower.stencil, lower.control, lower.solution.h, &space.box())
                         : RowTable();
    upper = solve_finite(open.stencil(), lower.control, plan, std::move(upper.h), std::move(first),
                         {.tolerance = tolerance, .low_enough = low_enough}, question.budget());
    upper.h = flushed(std::move(upper.h));
  };
  if (!g || !open.lift(*g, upper.h, solve) || !upper.gains.empty()) return std::nullopt;
  result.cost = Solution::Figure::between(least, std::max(least, upper.bracket.upper));
  result.walls = open.blame(walls, result.cost.error);
  add_policy(question, open.stencil(), upper, family->policy().inner, result);
  certificate.tables["upper"] = upper.h;
  certificate.functions["upper"] = std::move(*g);
  certificate.constants.insert({{"upper outside", level}, {"upper floor", 0}, {"time outside", -1}, {"time floor", 0}});

  find_times([&] {
    std::optional<Piecewise> clock = family->fit(space.box(), 0, -1, samples);
    times.assign(space.size(), 0);
    const auto solve_times = [&] {
      times = hitting_times(open.stencil(), upper.weights, plan, open.stencil().exit_costs(), question.budget());
    };
    if (!clock || !open.lift(*clock, times, solve_times)) return false;
    certificate.functions["time"] = std::move(*clock);
    return true;
  });
  return result;
}

}  // namespace foster
