#include "solvers/certify/box_drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/model/evaluate.hpp"
#include "lib/model/fault.hpp"
#include "lib/model/load.hpp"
#include "solvers/certify/far_states.hpp"
#include "solvers/exact/walls.hpp"

namespace foster {
namespace {

constexpr double box_states = 100'000;
constexpr double most_states = 4e6;
constexpr double longest_reach = 20'000;
/// Where a constant no longer hides the slope.
constexpr double far_norm = 1e7;

/// The drift of V under every row, with no jump clipped.
RowTable true_drifts(const Stencil& stencil, const Graph& graph, const Expression& lyapunov) {
  RowTable drifts(stencil.row_table_size());
  Point landing(stencil.model().state_size());
  Vector changes;
  const auto value = [&](const Point& state) {
    try {
      return located(lyapunov, [&] { return evaluate_quickly(graph, lyapunov.node, state); });
    } catch (const Fault& fault) {
      throw fault.at(stencil.model(), state);
    }
  };
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    const double here = value(state);
    changes.clear();
    for (const Jump* jump : run.pattern->jumps) {
      jump->apply(state, landing);
      changes.push_back(value(landing) - here);
    }
    const auto drift = [&](const Pattern::Row& row) {
      double sum = 0;
      for (const Pattern::Term& term : row.terms) sum += stencil.value(run, term.weight, k) * changes[term.jump];
      return sum;
    };
    const double common = drift(run.pattern->common);
    for (int row = 0; row < int(run.pattern->rows.size()); ++row)
      drifts[run.entry(row, k)] = common + drift(run.pattern->rows[row]);
  });
  return drifts;
}

/// About box_states states round the start, and more where the landmarks need them and they fit.
Box profile_box(Patterns& patterns, const Problem& problem) {
  const Model& model = patterns.model();
  const Box first = first_box(model);
  const Box needed = landmark_box(Stencil(patterns, first), problem);
  double phases = 1;
  for (const Variable& variable : model.state)
    phases *= !is_long(variable) ? double(variable.range.size()) : variable.range.min < variable.start ? 2 : 1;
  const double reach = std::min(longest_reach, std::pow(box_states / phases, 1.0 / std::max(1, long_count(model))));
  Box plain = first;
  Box wide = first;
  double states = 1;
  for (int i = 0; i < model.state_size(); ++i) {
    const Variable& variable = model.state[i];
    const auto within = [&](Int below, Int above) {
      return Range{variable.range.clip(variable.start - std::max(below, Int(reach))),
                   variable.range.clip(variable.start + std::max(above, Int(reach)))};
    };
    plain[i] = within(0, 0);
    wide[i] = within(2 * (variable.start - needed[i].min), 2 * (needed[i].max - variable.start));
    states *= double(wide[i].size());
  }
  return hull(first, states <= most_states ? wide : plain);
}

/// |x|_1 and the greatest drift, at states of every scale and direction beyond the box.
std::vector<std::pair<double, double>> far_drifts(Stencil stencil, const Problem& problem, const Graph& graph,
                                                  const Expression& lyapunov) {
  const std::vector<int> x_slots = stencil.model().x_slots();
  FarStates far(stencil, stencil.open_walls());
  std::vector<std::pair<double, double>> drifts;
  for (const Point& state : far.states()) {
    Point landing = state;
    for (const FarStates::Blend& blend : far.blends(state, problem.actors())) {
      try {
        const Rational here = evaluate_exactly(graph, lyapunov.node, state);
        double drift = 0;
        for (const auto& [move, share] : blend) {
          for (const Move::Transition& transition : move->transitions) {
            transition.jump->apply(state, landing);
            const Rational change = evaluate_exactly(graph, lyapunov.node, landing) - here;
            drift += share * transition.weight.at(state) * change.to_double();
          }
        }
        if (!std::isnan(drift)) drifts.emplace_back(norm_at(x_slots, state), drift);
      } catch (const ArithmeticError&) {
        continue;  // The function overflows here.
      }
    }
  }
  return drifts;
}

/// The epsilon at which the worst drift in the outer half of the first `size` norms is level with that in the quarter
/// before.
double slope_between_bands(const Vector& worst, std::size_t size) {
  const auto peak = [&](std::size_t first, std::size_t end, double epsilon) {
    double most = -infinity;
    for (std::size_t n = first; n < end; ++n) most = std::max(most, worst[n] + epsilon * double(n));
    return most;
  };
  double low = -1e12;
  double high = 1e12;
  for (int step = 0; step < 100; ++step) {
    const double middle = (low + high) / 2;
    (peak(3 * size / 4, size, middle) > peak(size / 4, size / 2, middle) ? high : low) = middle;
  }
  return low;
}

DriftResult::Witness witness(const DriftProfile& profile, double slope) {
  std::vector<std::size_t> norms;
  for (std::size_t n = profile.worst.size() / 2; n < profile.worst.size(); ++n) {
    if (profile.worst[n] > -infinity) norms.push_back(n);
  }
  DriftResult::Witness result{profile.where[norms.front()], profile.where[norms.back()]};
  Int divisor = 0;
  for (std::size_t i = 0; i < result.origin.size(); ++i)
    divisor = std::gcd(divisor, result.direction[i] -= result.origin[i]);
  for (Int& step : result.direction) step /= std::max<Int>(divisor, 1);
  result.slope = slope * double(norms.back() - norms.front()) / double(std::max<Int>(divisor, 1));
  return result;
}

}  // namespace

std::pair<Model, Expression> with_lyapunov(Model model, const std::string& lyapunov) {
  std::vector<std::string> squares;
  for (const int i : model.x_slots()) squares.push_back(model.state[i].name + "^2");
  const std::string text = lyapunov.empty() ? fmt::format("{}", fmt::join(squares, " + ")) : lyapunov;
  Expression expression = parse_state_expression(model, text, "--lyapunov");
  return {std::move(model), std::move(expression)};
}

DriftProfile drift_profile(const Model& model, const Problem& problem, const DriftOptions& options,
                           const Budget& budget) {
  const auto [extended, lyapunov] = with_lyapunov(model, options.lyapunov);
  const std::vector<int> x_slots = model.x_slots();
  Patterns patterns(model, budget);
  const Box box = profile_box(patterns, problem);
  budget.progress(fmt::format("checking the drift on the box {}", describe_box(model, box)));
  const Stencil stencil(patterns, box);
  DriftProfile profile{.whole = stencil.is_whole()};
  Box past = box;
  profile.past_landmarks = profile.whole || !grow_past(model, landmark_box(stencil, problem), past);
  profile.far = far_drifts(stencil, problem, extended.graph, lyapunov);
  const Control control = problem.control(stencil);
  // If any inner policy may act, every state counts.
  const std::vector<bool> counts = control.is_fixed() ? reached_from(stencil.chain(control.fixed), stencil.start())
                                                      : std::vector(stencil.size(), true);
  RowTable drifts = true_drifts(stencil, extended.graph, lyapunov);
  for (double& drift : drifts) drift = -drift;
  const RowTable weights = greedy_weights(stencil, control, drifts);
  // Past the nearest wall, the box holds only some of the states of a norm.
  Int complete = Range::unbounded;
  for (const int i : x_slots) {
    if (box[i].max < model.state[i].range.max && !profile.whole) complete = std::min(complete, box[i].max);
    if (box[i].min > model.state[i].range.min && !profile.whole) complete = std::min(complete, -box[i].min);
  }
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    const auto n = Int(norm_at(x_slots, state));
    if (!counts[run.first + k] || n > complete) return;
    double drift = 0;
    for (int row = 0; row < int(run.pattern->rows.size()); ++row)
      drift -= weights[run.entry(row, k)] * drifts[run.entry(row, k)];
    budget.check_memory(40.0 * double(n));
    if (n >= std::ssize(profile.worst)) {
      profile.worst.resize(n + 1, -infinity);
      profile.where.resize(n + 1);
    }
    if (drift > profile.worst[n]) std::tie(profile.worst[n], profile.where[n]) = std::tie(drift, state);
  });
  profile.whole |= std::ssize(profile.worst) < complete / 4 && profile.past_landmarks;
  return profile;
}

DriftResult estimate_drift(const Model& model, const Problem& problem, const DriftOptions& options,
                           const Budget& budget) {
  const DriftProfile profile = drift_profile(model, problem, options, budget);
  const std::size_t size = profile.worst.size();
  if (!profile.past_landmarks) return {.note = "the box stops short of a constant that the state is compared with"};
  if (!profile.whole && size < 8) return {.note = "no box that fits in memory is large enough to show a slope"};

  double epsilon = 1;
  if (!profile.whole) {
    const double far = slope_between_bands(profile.worst, size);
    const double near = slope_between_bands(profile.worst, size / 2);
    if (far < 1e-9) {
      return {.witness = witness(profile, -far),
              .note = fmt::format("the drift does not fall, out to |x|_1 = {}", size - 1)};
    }
    if (far < 0.8 * near)
      return {.note = fmt::format("the slope keeps flattening, from {:.3g} to {:.3g}", -near, -far)};
    if (far < 1.25 * near || far < 1) epsilon = far;
  }
  const double in_box = epsilon;
  for (const auto& [norm, drift] : profile.far) {
    if (norm > far_norm) epsilon = std::min(epsilon, -0.999 * drift / norm);
  }
  if (epsilon < 0.5 * in_box) return {.note = "far beyond the box the drift falls more slowly, or not at all"};
  double constant = -infinity;
  for (const auto& [norm, drift] : profile.far) constant = std::max(constant, drift + epsilon * norm);
  for (std::size_t n = 0; n < size; ++n) constant = std::max(constant, profile.worst[n] + epsilon * double(n));
  return {DriftResult::Status::estimated,
          epsilon,
          constant,
          {},
          fmt::format("tested out to |x|_1 = {}, and at {} states beyond", size - 1, profile.far.size())};
}

}  // namespace foster
