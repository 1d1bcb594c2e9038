#include "lib/check/table.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <unordered_map>
#include "lib/base/hash.hpp"
#include "lib/check/rejected.hpp"
#include "lib/model/limits.hpp"

namespace foster {
namespace {

using Vector = std::vector<double>;

constexpr double epsilon = 0x1p-52;
constexpr Int longest_run = 512;

bool is_ordinary(double value) { return value == 0 || (1e-100 < std::abs(value) && std::abs(value) < 1e100); }

double nearest_double(const Rational& exact) {
  const double value = exact.to_double();
  require(is_ordinary(value) && (value != 0 || exact.is_zero()), "a rate or a cost is too large or too small to check");
  return value;
}

/// Rounded numbers along a run, each with the sum of the sizes of what was added up to make it.
struct Sums {
  Vector value, size;
  void assign(std::size_t length, double constant) {
    value.assign(length, constant);
    size.assign(length, std::abs(constant));
  }
};

/// The residuals of neighbouring states that have the same moves.
class RunChecker {
 public:
  RunChecker(Mixer& mixer, const TableFunction& h, const Actors& actors, const ResidualOptions& options)
      : mixer_(mixer), h_(h), actors_(actors), options_(options), axis_(h.space.axis()) {
    for (const auto& [values, probability] : mixer.observations()) chances_.push_back(nearest_double(probability));
  }

  /// Takes in at most `length` states from this one on, and says how many.
  Int take(const Point& state, StateIndex index, Int length) {
    state_ = state;
    moves_.clear();
    row_of_.clear();
    for (const auto& [observation, probability] : mixer_.observations()) {
      mixer_.moves().find_allowed(AlongLine{state, axis_, 1, length}, observation, allowed_);
      for (const Move* move : allowed_) {
        const auto same = std::ranges::find(moves_, move);
        row_of_.push_back(move == nullptr ? -1 : int(same - moves_.begin()));
        if (move != nullptr && same == moves_.end()) moves_.push_back(move);
      }
    }
    here_ = h_.values.subspan(index, length);
    rows_.resize(std::max(rows_.size(), moves_.size()));
    std::size_t terms = 0;
    for (std::size_t row = 0; row < moves_.size(); ++row) {
      work_out(*moves_[row], rows_[row]);
      terms = std::max(terms, moves_[row]->transitions.size());
    }
    // A policy's probabilities err by a few roundings for each action, even those near 0, so every row counts in full.
    const double relative_error = double(terms + 32 + 4 * row_of_.size()) * epsilon;
    for (Int k = 0; k < length; ++k) {
      if (index + k != options_.skip)
        enclose(state, k, relative_error, options_.subtracted.empty() ? 0 : options_.subtracted[index + k]);
    }
    return length;
  }

  Interval residuals{infinity, -infinity};

 private:
  void evaluate(const Formula& formula, Sums& out) {
    out.assign(here_.size(), 0);
    if (formula.is_affine()) {
      const double origin = nearest_double(formula.exactly_at(state_));
      const double slope = nearest_double(formula.polynomial().coefficient(Monomial(axis_)));
      for (int k = 0; k < int(here_.size()); ++k) {
        out.value[k] = origin + slope * k;
        out.size[k] = std::abs(origin) + std::abs(slope * k);
      }
      return;
    }
    point_ = state_;
    for (std::size_t k = 0; k < here_.size(); ++k, ++point_[axis_]) {
      std::tie(out.value[k], out.size[k]) = value_and_size(formula);
    }
  }

  /// A number within 4 epsilon times the size of the value at point_. What would underflow counts as such an error.
  std::pair<double, double> value_and_size(const Formula& formula) {
    if (formula.is_polynomial() || mixer_.model().graph.is_exact()) {
      const Rational exact = formula.exactly_at(point_);
      if (const double value = exact.to_double(); exact.is_zero() || (value != 0 && is_ordinary(value)))
        return {value, std::abs(value)};
    }
    point_box_.clear();
    for (const Int value : point_) point_box_.push_back({value, value});
    Interval range = formula.over(point_box_);
    const bool is_narrow = range.upper - range.lower < 1e-13 * range.magnitude() || range.magnitude() < 1e-99;
    if (!is_narrow) range = formula.enclosed_at(point_, 256).rounded();
    require(range.magnitude() < 1e100, "a rate or a cost is too large to check");
    if (range.magnitude() < 1e-99) return {0, range.magnitude() == 0 ? 0 : 1e-99 / epsilon};
    return {(range.lower + range.upper) / 2, range.magnitude() + (range.upper - range.lower) / (4 * epsilon)};
  }

  double beyond(const Point& state) {
    const auto [entry, added] = beyond_.try_emplace(state);
    double& value = entry->second;
    if (!added) return value;
    require(std::ranges::all_of(state, [](Int x) { return std::abs(x) < limits::magnitude; }), "a state overflows");
    const Polynomial& piece = (*h_.beyond)[h_.domain->position_at(state)];
    value = h_.side * Interval(piece.at<Rational>(state) * h_.side).upper;
    if (value != 0 && std::abs(value) < 1e-99) value = h_.side * 1e-99;
    require(is_ordinary(value), "a function is too large to check");
    return value;
  }

  /// h after a jump from each state of the run.
  const double* landed(const Jump& jump) {
    landed_.resize(here_.size());
    point_ = state_;
    landing_.resize(state_.size());
    for (Int k = 0; k < std::ssize(here_); ++k) {
      point_[axis_] = state_[axis_] + k;
      jump.apply(point_, landing_);
      const bool inside = h_.space.lines().contains(landing_);
      if (!inside && h_.beyond != nullptr) {
        landed_[k] = beyond(landing_);
        continue;
      }
      const bool inside_along_axis = h_.space.box()[axis_].contains(landing_[axis_]);
      for (std::size_t i = 0; h_.clips && i < landing_.size(); ++i) landing_[i] = h_.space.box()[i].clip(landing_[i]);
      const StateSpace::Segment* segment = h_.space.segment(landing_);
      require(segment != nullptr, "a jump leaves the table");
      const double* first = &h_.values[segment->first + landing_[axis_] - segment->positions.min];
      const bool side_by_side = jump.is_shift() && inside_along_axis;
      const Int count =
          side_by_side ? std::min(std::ssize(here_) - k, segment->positions.max - landing_[axis_] + 1) : 1;
      if (count == std::ssize(here_)) return first;
      std::copy_n(first, count, &landed_[k]);
      k += count - 1;
    }
    return landed_.data();
  }

  void work_out(const Move& move, Sums& row) {
    options_.with_cost ? evaluate(move.cost, row) : row.assign(here_.size(), 0);
    for (const auto& [jump, weight, is_signed] : move.transitions) {
      const bool constant = weight.is_constant();
      const double rate = constant ? nearest_double(weight.constant()) : 0;
      if (!constant) evaluate(weight, weights_);
      const double* there = landed(*jump);
      for (std::size_t k = 0; k < here_.size(); ++k) {
        const double change = there[k] - here_[k];
        row.value[k] += (constant ? rate : weights_.value[k]) * change;
        row.size[k] += (constant ? rate : weights_.size[k]) * std::abs(change);
      }
    }
  }

  void enclose(const Point& first, Int k, double relative_error, double subtracted) {
    const std::size_t actions = allowed_.size();
    Policy* policy = actors_.policy != nullptr      ? actors_.policy
                     : actors_.threshold != nullptr ? actors_.threshold->fallback().get()
                                                    : nullptr;
    double least_share = 1;
    if (policy != nullptr) {
      point_ = first;
      point_[axis_] += k;
      least_share = actors_.policy != nullptr ? 0 : actors_.threshold->inner_share(point_);
      probabilities_.resize(actions);
    }
    double value = -subtracted;
    for (std::size_t o = 0; o < chances_.size(); ++o) {
      if (policy != nullptr) {
        const Point& observation = mixer_.observations()[o].values;
        point_.resize(first.size());
        point_.insert(point_.end(), observation.begin(), observation.end());
        policy->probabilities(point_, probabilities_);
      }
      double least = infinity;
      double mean = 0;
      for (std::size_t action = 0; action < actions; ++action) {
        const int row = row_of_[o * actions + action];
        require(row >= 0 || policy == nullptr || probabilities_[action] == 0,
                "the policy takes an action that is not allowed");
        if (row < 0) continue;
        least = std::min(least, rows_[row].value[k]);
        if (policy != nullptr) mean += probabilities_[action] * rows_[row].value[k];
      }
      value += chances_[o] * (least_share * least + (1 - least_share) * mean);
    }
    double size = std::abs(subtracted);
    for (std::size_t row = 0; row < moves_.size(); ++row) size += rows_[row].size[k];
    const double error = relative_error * size;
    require(std::isfinite(value + error), "a residual is not finite");
    residuals = {std::min(residuals.lower, value - error), std::max(residuals.upper, value + error)};
  }

  Mixer& mixer_;
  const TableFunction& h_;
  const Actors& actors_;
  const ResidualOptions& options_;
  int axis_;
  Vector chances_;

  Point state_, point_, landing_;
  Box point_box_;
  std::unordered_map<Point, double, Hash> beyond_;
  std::span<const double> here_;
  std::vector<const Move*> allowed_, moves_;
  std::vector<int> row_of_;  // for each joint observation and then each action: an index into moves_, or -1
  std::vector<Sums> rows_;
  Sums weights_;
  Vector landed_, probabilities_;
};

/// Calls visit(state, index, length, position) for the stretches of the table that lie in one piece of a domain.
template <class Visit>
void for_each_stretch(const Model& model, const StateSpace& space, const Domain& domain, Visit visit) {
  Point state(space.dimension());
  const int axis = space.axis();
  for (const StateSpace::Segment& segment : space.segments()) {
    for (space.lines().point(segment.line, segment.positions.min, state); state[axis] <= segment.positions.max;) {
      const Grid::Piece piece = domain.grid.piece_at(state);
      const Int length = std::min(segment.positions.max, domain.grid.box(model, piece)[axis].max) - state[axis] + 1;
      visit(state, StateIndex(segment.first + state[axis] - segment.positions.min), length, domain.position(piece));
      state[axis] += length;
    }
  }
}

}  // namespace

Interval table_residuals(Mixer& mixer, const TableFunction& h, const Actors& actors, const ResidualOptions& options) {
  RunChecker checker(mixer, h, actors, options);
  Point state(h.space.dimension());
  const int axis = h.space.axis();
  for (const StateSpace::Segment& segment : h.space.segments()) {
    for (h.space.lines().point(segment.line, segment.positions.min, state); state[axis] <= segment.positions.max;) {
      const auto index = StateIndex(segment.first + state[axis] - segment.positions.min);
      state[axis] += checker.take(state, index, std::min(longest_run, segment.positions.max - state[axis] + 1));
    }
    mixer.moves().budget().check_time();
  }
  return checker.residuals;
}

void require_ordinary(std::span<const double> values) {
  require(std::ranges::all_of(values, is_ordinary), "a value in a table is too large or too small");
}

void require_table_fills_domain(const Model& model, const StateSpace& space, const Domain& domain) {
  for_each_stretch(model, space, domain, [](const Point&, StateIndex, Int, int) {});
  double states = 0;
  for (const auto& [piece, position] : domain.pieces) {
    const Box box = domain.grid.box(model, piece);
    double count = 1;
    for (std::size_t i = 0; i < box.size(); ++i) {
      const Range both{std::max(box[i].min, space.box()[i].min), std::min(box[i].max, space.box()[i].max)};
      require(both.min <= both.max, "the box misses a piece of the closed set");
      count *= double(both.size());
    }
    states += count;
  }
  require(states == space.size(), "the table misses a state of the closed set");
}

double excess_over_beyond(const Model& model, const TableFunction& h) {
  double excess = -infinity;
  const int axis = h.space.axis();
  Vector coefficients;
  for_each_stretch(model, h.space, *h.domain, [&](const Point& first, StateIndex index, Int length, int position) {
    const auto along = (*h.beyond)[position].evaluate<Polynomial>(
        [&](int i) { return i == axis ? Polynomial(first[i]) + Polynomial::variable(0) : Polynomial(first[i]); });
    coefficients.assign(along.degree() + 1, nearest_double(along.constant()));
    std::fill(coefficients.begin() + 1, coefficients.end(), 0);
    for (const auto& [monomial, coefficient] : along.terms())
      coefficients[monomial.degree()] = nearest_double(coefficient);
    for (Int k = 0; k < length; ++k) {
      double value = 0;
      double size = 0;
      for (const double coefficient : std::views::reverse(coefficients)) {
        value = value * double(k) + coefficient;
        size = size * double(k) + std::abs(coefficient);
      }
      const double own = h.values[index + k];
      excess = std::max(excess, h.side * (own - value) + 32 * epsilon * (size + std::abs(own)));
    }
  });
  return excess;
}

}  // namespace foster
