#include "solvers/learn/npg.hpp"

#include <algorithm>
#include <cmath>

#include "lib/policy/table.hpp"
#include "solvers/exact/growth.hpp"
#include "solvers/exact/reach.hpp"
#include "solvers/exact/walls.hpp"

namespace foster {
namespace {

constexpr double box_tolerance = 1e-6;
constexpr double critic_tolerance = 1e-8;

Box settled_box(const Model& model, const std::vector<Problem>& problems, const Budget& budget) {
  Box box = first_box(model);
  for (const Problem& problem : problems) {
    const Solution solution = estimate(model, problem, {.tolerance = box_tolerance}, budget);
    if (!solution.cost.value || !solution.truncation) {
      throw OutOfBudget(fmt::format("the cost of the {} policy is not known to be finite: {}",
                                    problem.policy ? "first" : "best", solution.note));
    }
    box = hull(box, solution.truncation->space().box());
  }
  return box;
}

/// A softmax policy over the rows of a stencil.
class InnerPolicy {
 public:
  InnerPolicy(const Stencil& stencil, Policy& first) : stencil_(stencil), logits_(stencil.row_table_size()) {
    Vector probabilities;
    stencil.for_each_state([&](const Run& run, StateIndex, const Point& state) {
      action_probabilities(stencil.patterns(), first, state, probabilities);
      const int actions = stencil.model().action_count();
      for (std::size_t entry = 0; entry < probabilities.size(); ++entry) {
        const auto rows = std::span(run.pattern->row_of).subspan(entry - entry % actions, actions);
        const auto allowed = double(actions - std::ranges::count(rows, Pattern::not_allowed));
        first_.push_back(0.9 * probabilities[entry] + 0.1 / allowed);
      }
    });
  }

  void probabilities(const Run& run, StateIndex k, Vector& out) const {
    const std::vector<int>& row_of = run.pattern->row_of;
    const std::size_t actions = stencil_.model().action_count();
    const double* first = &first_[(run.first + k) * row_of.size()];
    out.resize(row_of.size());
    for (std::size_t from = 0; from < out.size(); from += actions) {
      double highest = -std::numeric_limits<double>::infinity();
      for (std::size_t a = from; a < from + actions; ++a) {
        out[a] = row_of[a] == Pattern::not_allowed ? -std::numeric_limits<double>::infinity()
                                                   : logits_[run.entry(row_of[a], k)];
        highest = std::max(highest, out[a]);
      }
      double total = 0;
      for (std::size_t a = from; a < from + actions; ++a)
        total += out[a] = first[a] * (out[a] == highest ? 1 : std::exp(out[a] - highest));
      for (std::size_t a = from; a < from + actions; ++a) out[a] /= total;
    }
  }

  /// This policy in the place of the control's minimiser.
  Control within(const Control& control) const {
    Control result{control.fixed};
    result.fixed.resize(logits_.size());
    Vector choice;
    for (const Run& run : stencil_.runs()) {
      for (StateIndex k = 0; k < run.length; ++k) {
        probabilities(run, k, choice);
        add_row_weights(stencil_, run, k, choice, control.share_at(run.first + k), result.fixed);
      }
    }
    return result;
  }

  /// Q differs from a row's value by a function of the state, which the softmax ignores.
  void descend(const RowTable& values, double step, const Vector& scales) {
    for (const Run& run : stencil_.runs()) {
      for (int row = 0; row < int(run.pattern->rows.size()); ++row) {
        for (StateIndex k = 0; k < run.length; ++k)
          logits_[run.entry(row, k)] -= step / scales[run.first + k] * values[run.entry(row, k)];
      }
    }
  }

  PolicyTable table() const {
    PolicyTable result{stencil_.shared_space(), stencil_.patterns().observations()};
    Vector choice;
    stencil_.for_each_state([&](const Run& run, StateIndex k, const Point&) {
      probabilities(run, k, choice);
      result.push_back(&choice);
    });
    return result;
  }

 private:
  const Stencil& stencil_;
  RowTable logits_;
  Vector first_;
};

/// The largest range of Q(s, .) over scales[s].
double range_ratio(const Stencil& stencil, const RowTable& values, const Vector& scales) {
  double ratio = 0;
  for (const Run& run : stencil.runs()) {
    for (const Pattern::Group& group : run.pattern->groups) {
      for (StateIndex k = 0; k < run.length; ++k) {
        const auto value = [&](int row) { return values[run.entry(row, k)]; };
        const auto [least, most] = std::ranges::minmax(group.rows, {}, value);
        ratio = std::max(ratio, (value(most) - value(least)) / scales[run.first + k]);
      }
    }
  }
  return ratio;
}

Vector step_scales(StepScale scale, const Truncation& best, const FiniteSolution& first) {
  const Stencil& stencil = best.stencil;
  const std::vector<int> x_slots = stencil.model().x_slots();
  Vector scales(stencil.size(), 1);
  stencil.space().for_each([&](StateIndex index, const Point& state) {
    for (const int i : x_slots)
      scales[index] += std::pow(std::abs(double(state[i])), scale == StepScale::linear ? 1 : 2);
  });
  RowTable values;
  row_values(stencil, first.h, values);
  if (scale == StepScale::constant) {
    double largest = 1e-300;
    stencil.for_each_state([&](const Run& run, StateIndex k, const Point&) {
      for (int row = 0; row < int(run.pattern->rows.size()); ++row) {
        largest = std::max(largest, std::abs(first.h[run.first + k] + values[run.entry(row, k)] - first.gain));
      }
    });
    std::ranges::fill(scales, largest);
  } else if (scale == StepScale::theorem) {
    const double under_first = range_ratio(stencil, values, scales);
    row_values(stencil, best.solution.h, values);
    const double factor = 2 * std::max({under_first, range_ratio(stencil, values, scales), 1e-300});
    for (double& each : scales) each *= factor;
  }
  return scales;
}

}  // namespace

StepScale parse_step_scale(const std::string& name) {
  const std::vector<std::string> names{"quadratic", "linear", "constant", "theorem"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError("unknown scale '{}'{}", name, suggest(name, names));
  return StepScale(found - names.begin());
}

NpgResult learn_npg(const Model& model, const NpgOptions& options, const Budget& budget) {
  if (options.iterations < 1) throw InputError("iterations must be at least 1, not {}", options.iterations);
  const double started = budget.seconds();
  const PolicyPtr first = choose_policy(model, {options.initial.name}, budget);
  const Problem in_class =
      choose_problem(model, {"optimal", options.initial.threshold, options.initial.fallback}, budget);
  const auto thresholded = [&](const PolicyPtr& inner) {
    return in_class.threshold ? std::make_shared<ThresholdedPolicy>(inner, *in_class.threshold) : inner;
  };
  NpgResult result;
  result.box = options.box.empty() ? settled_box(model, {{thresholded(first)}, in_class}, budget)
                                   : box_with_sides(model, options.box);
  const auto patterns = std::make_shared<Patterns>(model, budget);
  Truncation best(patterns, in_class, reachable_states(*patterns, result.box), critic_tolerance, nullptr);
  best.find_law();
  const Stencil& stencil = best.stencil;
  const Control& control = best.control;
  result.best_in_class = best.solution.gain;
  result.states = stencil.size();

  InnerPolicy inner(stencil, *first);
  const double log_actions = std::log(model.action_count());
  FiniteSolution critic;
  Vector scales;
  RowTable values;
  for (int k = 1;; ++k) {
    budget.progress(fmt::format("iteration {} of {}", k, options.iterations));
    critic = solve_finite(stencil, inner.within(control), best.plan, std::move(critic.h), {}, {critic_tolerance}, {});
    if (!(critic.error <= box_tolerance * std::max(1.0, std::abs(critic.gain)))) {
      throw OutOfBudget(fmt::format("Poisson's equation could not be solved for policy {}", k));
    }
    result.costs.push_back(critic.gain);
    result.regret += critic.gain - result.best_in_class;
    if (k == 1) scales = step_scales(options.scale, best, critic);
    row_values(stencil, critic.h, values);
    result.range_ratio = std::max(result.range_ratio, range_ratio(stencil, values, scales));
    if (k == options.iterations || budget.expired()) break;
    inner.descend(values, std::sqrt(8 * log_actions / options.iterations), scales);
  }

  for (StateIndex state = 0; state < stencil.size(); ++state)
    result.bound += best.law[state] * control.share_at(state) * scales[state];
  result.bound *= std::sqrt(options.iterations * log_actions / 2);
  result.policy = thresholded(std::make_shared<TablePolicy>(model, inner.table(), first));
  result.seconds = budget.seconds() - started;
  return result;
}

}  // namespace foster
