#include "solvers/learn/critics/exact.hpp"

#include <algorithm>
#include <cmath>

#include "lib/policy/table.hpp"

namespace foster {
namespace {

constexpr double critic_tolerance = 2e-7;
constexpr double forbidden = -infinity;

}  // namespace

void PoissonSeries::solve(RowTable weights) {
  // Successive policies differ by like steps, so h is best guessed along the line through the last two.
  Vector guess = solution.h;
  for (std::size_t i = 0; i < earlier_.size(); ++i) guess[i] += solution.h[i] - earlier_[i];
  earlier_ = std::move(solution.h);
  solution =
      solve_finite(best_.stencil, {std::move(weights)}, best_.plan, std::move(guess), {}, {critic_tolerance}, {});
  if (!(solution.error <= 10 * critic_tolerance * std::max(1.0, std::abs(solution.gain))))
    throw OutOfBudget("Poisson's equation could not be solved for one of the policies");
  best_.plan.keeps_its_jumps = !best_.plan.may_split;
  row_values(best_.stencil, solution.h, values);
}

RowTable PoissonSeries::weights_of(Policy& inner) const {
  const Stencil& stencil = best_.stencil;
  RowTable weights = best_.control.fixed;
  weights.resize(stencil.row_table_size());
  Vector choice;
  stencil.for_each_state([&](const Run& run, StateIndex k, const Point& state) {
    action_probabilities(stencil.patterns(), inner, state, choice);
    add_row_weights(stencil, run, k, choice, best_.control.share_at(run.first + k), weights);
  });
  return weights;
}

ExactCritic::ExactCritic(const Truncation& best, PoissonSeries& series, const Task& task, const PlantedError& error)
    : best_(best),
      stencil_(best.stencil),
      series_(series),
      first_(task.first),
      error_(error),
      random_(task.seed),
      logits_(stencil_.row_table_size()) {
  if (error.adversarial) best_values_ = best.solution.preferences(stencil_);
  const std::vector<int> x_slots = task.model.x_slots();
  const std::size_t actions = task.model.action_count();
  Vector choice;
  Vector logits(actions);
  stencil_.for_each_state([&](const Run& run, StateIndex, const Point& state) {
    scales_.push_back(task.scale.at(x_slots, state));
    squares_.push_back(StateScale().at(x_slots, state));
    action_probabilities(stencil_.patterns(), *first_, state, choice);
    for (std::size_t from = 0; from < choice.size(); from += actions) {
      for (std::size_t a = 0; a < actions; ++a)
        logits[a] = run.pattern->row_of[from + a] == Pattern::not_allowed ? forbidden : 0;
      tilt(std::span(choice).subspan(from, actions), logits);
    }
    prior_.insert(prior_.end(), choice.begin(), choice.end());
  });
}

/// Takes one exponential for each row, unless an observation leaves only rows far below the best.
void ExactCritic::probabilities(const Run& run, StateIndex k, Vector& out) {
  const std::vector<int>& row_of = run.pattern->row_of;
  const std::size_t actions = stencil_.model().action_count();
  const auto logit = [&](int row) { return row == Pattern::not_allowed ? forbidden : logits_[run.entry(row, k)]; };
  const auto tilt_from = [&](double highest) {
    for (int row = 0; row < std::ssize(tilts_); ++row)
      tilts_[row] = logit(row) >= highest ? 1 : std::exp(logit(row) - highest);
  };
  tilts_.resize(run.pattern->rows.size());
  double highest = forbidden;
  for (int row = 0; row < std::ssize(tilts_); ++row) highest = std::max(highest, logit(row));
  tilt_from(highest);
  const double* prior = &prior_[(run.first + k) * row_of.size()];
  out.resize(row_of.size());
  for (std::size_t from = 0; from < out.size(); from += actions) {
    const auto weigh = [&] {
      double total = 0;
      for (std::size_t a = from; a < from + actions; ++a)
        total += out[a] = row_of[a] < 0 ? 0 : prior[a] * tilts_[row_of[a]];
      return total;
    };
    double total = weigh();
    if (total < 1e-100) {
      tilt_from(logit(std::ranges::max(std::span(row_of).subspan(from, actions), {}, logit)));
      total = weigh();
      tilt_from(highest);
    }
    const double inverse = 1 / total;
    for (std::size_t a = from; a < from + actions; ++a) out[a] *= inverse;
  }
}

double ExactCritic::evaluate() {
  RowTable weights = best_.control.fixed;
  weights.resize(logits_.size());
  Vector choice;
  for (const Run& run : stencil_.runs()) {
    for (StateIndex k = 0; k < run.length; ++k) {
      probabilities(run, k, choice);
      add_row_weights(stencil_, run, k, choice, best_.control.share_at(run.first + k), weights);
    }
  }
  series_.solve(std::move(weights));
  return series_.solution.gain;
}

double ExactCritic::planted(const Run& run, int row, StateIndex k) {
  const double size = error_.size * (error_.weighted ? squares_[run.first + k] : 1);
  if (!error_.adversarial) return size * (2 * random_.uniform() - 1);
  // Under some observation the best policy may use every row, so what counts is how often it prefers this one.

  double offered = 0;
  double taken = 0;
  for (const Pattern::Group& group : run.pattern->groups) {
    if (group.rows.size() < 2 || std::ranges::count(group.rows, row) == 0) continue;
    offered += group.probability;
    if (run.least_row(group, k, best_values_) == row) taken += group.probability;
  }
  return offered == 0 ? 0 : size * (2 * taken / offered - 1);
}

void ExactCritic::descend(double step) {
  for (const Run& run : stencil_.runs()) {
    for (int row = 0; row < std::ssize(run.pattern->rows); ++row) {
      for (StateIndex k = 0; k < run.length; ++k) {
        const double q = series_.values[run.entry(row, k)] + (error_.size == 0 ? 0 : planted(run, row, k));
        logits_[run.entry(row, k)] -= step * q / scales_[run.first + k];
      }
    }
  }
}

PolicyPtr ExactCritic::inner() {
  PolicyTable table{stencil_.shared_space(), stencil_.patterns().observations()};
  Vector choice;
  stencil_.for_each_state([&](const Run& run, StateIndex k, const Point&) {
    probabilities(run, k, choice);
    table.push_back(&choice);
  });
  return std::make_shared<TablePolicy>(stencil_.model(), std::move(table), first_);
}

}  // namespace foster
