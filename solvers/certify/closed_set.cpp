#include "solvers/certify/closed_set.hpp"

#include <algorithm>

#include "solvers/certify/prover.hpp"
#include "solvers/exact/box.hpp"
#include "solvers/exact/reach.hpp"

namespace foster {
namespace {

constexpr std::size_t most_pieces = 3000;
constexpr std::size_t most_added_cuts = 8;

}  // namespace

int ClosedSet::lyapunov_degree() const {
  constexpr int most = Monomial::max_degree - 3;
  require(cost_degree <= most, fmt::format("the cost is not a polynomial of degree {} or less", most));
  return std::max(2, cost_degree + 1);
}

Grid make_grid(const Model& model, const Box& ranges, int depth) {
  Grid grid;
  for (const Variable& variable : model.state) {
    const Range& range = variable.range;
    const Range& likely = ranges[grid.cuts.size()];
    const Int origin = range.clip(0);
    const Int reach = !is_long({.range = likely})                ? likely.size()
                      : range.min < origin && origin < range.max ? std::max(depth, 1)
                                                                 : depth;
    std::vector<Int>& cuts = grid.cuts.emplace_back();
    for (Int cut = origin - reach + 1; cut <= origin + reach; ++cut) {
      if (range.min < cut && cut <= range.max) cuts.push_back(cut);
    }
  }
  return grid;
}

PieceGraph::PieceGraph(Mixer& mixer, Grid grid, Conduct conduct)
    : mixer_(mixer.for_cells()), grid_(std::move(grid)), conduct_(std::move(conduct)), ends_(grid_.cuts.size()) {
  grid_.validate(mixer.model());
}

void PieceGraph::follow(Mixer& mixer, Probe& probe, std::set<Grid::Piece>& reached) {
  mixer.moves().budget().check_time();
  const double pieces = grid_.piece_count();
  std::vector<Mixture> mixtures = mixer.mixtures(probe, conduct_);
  for (const Mixture& mixture : mixtures) {
    for (const auto& [move, weight] : mixture.parts)
      seen_.has_varying_rates |=
          !std::ranges::all_of(move->transitions, &Formula::is_constant, &Move::Transition::weight);
  }
  for (const Mixture& mixture : envelopes_.corners(probe, std::move(mixtures), Envelopes::Ratios::enclosed)) {
    if (&mixer == &mixer_) seen_.regularity.observe(mixer.model(), probe, mixture);
    for (const auto& [move, weight] : mixture.parts) {
      note_cost(probe.simplified(move->cost).polynomial());
      if (pieces == 1 && &mixer == &mixer_) continue;
      for (const Move::Transition& transition : move->transitions) {
        if (double(reached.size()) < pieces) reached.insert(grid_.piece_of(probe, transition.jump));
        if (&mixer != &mixer_) note_jump(probe.region(), *transition.jump);
      }
    }
  }
}

void PieceGraph::note_cost(const Polynomial& cost) {
  if (!mixer_.model().is_finite()) seen_.cost_degree = std::max(seen_.cost_degree, cost.degree());
  largest_constant_cost_ = std::max(largest_constant_cost_, cost.constant().abs());
  if (!cost.is_constant()) seen_.cost_unit = std::max(seen_.cost_unit, cost.terms().back().coefficient.abs());
}

/// A jump that does more than add to an unbounded variable scales, unless the draws bound that variable on the cell.
void PieceGraph::note_jump(const Region& cell, const Jump& jump) {
  const Model& model = mixer_.model();
  for (int i = 0; seen_.jump && i < model.state_size(); ++i) {
    seen_.jump = std::max(*seen_.jump, Rational(coefficient_sum(jump.map()[i].polynomial())).ceil());
    const auto ties_to_draws = [&](const Region::Band& band) {
      return band.form.coefficient(i) != 0 && band.form.terms.back().variable >= model.situation_size();
    };
    if (cell.box()[i].is_bounded() || std::ranges::any_of(cell.bands(), ties_to_draws)) continue;
    for (int to = 0; to < model.state_size(); ++to) {
      if (jump.slope(to, i) != (to == i ? 1 : 0)) seen_.jump.reset();
    }
  }
}

const std::set<Grid::Piece>& PieceGraph::successors(Grid::Piece piece) {
  if (const auto known = successors_.find(piece); known != successors_.end()) return known->second;
  const Model& model = mixer_.model();
  const Region everywhere(model);
  std::vector<Range> box(everywhere.box().begin(), everywhere.box().end());
  std::ranges::copy(grid_.box(model, piece), box.begin());
  std::set<Grid::Piece> reached;
  const auto note_ends = [&](const Region& cell) {
    for (std::size_t i = 0; i < ends_.size(); ++i) {
      if (cell.box()[i].min > box[i].min) ends_[i].insert(cell.box()[i].min);
    }
    return std::optional<Test>();
  };
  explore(
      Region(box), [&](Probe& probe) { follow(mixer_, probe, reached); }, note_ends);
  if (mixer_.has_tails()) {
    seen_.has_tails = true;
    if (mixer_.moves().open_laws().are_met) seen_.jump.reset();
    explore(
        Region(box), [&](Probe& probe) { follow(mixer_.given_draws(), probe, reached); },
        [](const Region&) { return std::optional<Test>(); });
  }
  return successors_[piece] = std::move(reached);
}

ClosedSet PieceGraph::closure(Grid::Piece from) {
  std::set<Grid::Piece> pieces{from};
  for (std::vector<Grid::Piece> open{from}; !open.empty();) {
    require(pieces.size() <= most_pieces, "the closed set has too many pieces");
    const Grid::Piece piece = open.back();
    open.pop_back();
    for (const Grid::Piece next : successors(piece)) {
      if (pieces.insert(next).second) open.push_back(next);
    }
  }
  ClosedSet result = seen_;
  result.domain.grid = grid_;
  for (const Grid::Piece piece : pieces) result.domain.pieces.emplace(piece, int(result.domain.pieces.size()));
  if (result.cost_unit.is_zero()) result.cost_unit = largest_constant_cost_;
  return result;
}

Grid PieceGraph::refined() const {
  Grid finer = grid_;
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    std::set<Int> cuts(finer.cuts[i].begin(), finer.cuts[i].end());
    // The farthest ends matter most: what lies beyond them decides stability.
    std::copy_n(ends_[i].rbegin(), std::min(ends_[i].size(), most_added_cuts), std::inserter(cuts, cuts.end()));
    finer.cuts[i].assign(cuts.begin(), cuts.end());
  }
  return finer;
}

ClosedSet find_closed_set(Mixer& mixer, const Grid& grid, const Conduct& conduct) {
  return PieceGraph(mixer, grid, conduct).closure_of_start();
}

StateSpace states_in(const Model& model, const Domain& domain, const Box& box, const Budget& budget) {
  const LineNumbers lines(box, longest_side(box));
  const int axis = lines.axis();
  std::vector<StateSpace::Segment> segments;
  for (const auto& [piece, position] : domain.pieces) {
    Box part = domain.grid.box(model, piece);
    double states = 1;
    for (std::size_t i = 0; i < box.size(); ++i) {
      part[i] = {std::max(part[i].min, box[i].min), std::min(part[i].max, box[i].max)};
      require(part[i].min <= part[i].max, "the box is too small for the function that bounds the cost beyond it");
      states *= double(part[i].size());
    }
    budget.check_memory(100 * states);
    const Range along = std::exchange(part[axis], {part[axis].min, part[axis].min});
    const LineNumbers own(part, axis);
    Point point(box.size());
    for (std::uint64_t line = 0; double(line) < states / double(along.size()); ++line) {
      own.point(line, along.min, point);
      segments.push_back({lines.line(point), along});
    }
  }
  return {lines, std::move(segments)};
}

Box span_of_cuts(const Model& model, const Grid& grid) {
  Box box;
  for (int i = 0; i < model.state_size(); ++i) {
    const Int start = model.state[i].start;
    const std::vector<Int>& cuts = grid.cuts[i];
    box.push_back(cuts.empty() ? Range{start, start}
                               : Range{std::min(start, cuts.front() - 1), std::max(start, cuts.back())});
  }
  return box;
}

}  // namespace foster
