#include "lib/check/domain.hpp"

#include <algorithm>

#include "lib/check/rejected.hpp"
#include "lib/model/limits.hpp"

namespace foster {

void Grid::validate(const Model& model) const {
  require(int(cuts.size()) == model.state_size(), "the grid does not fit the model");
  for (int i = 0; i < model.state_size(); ++i) {
    Int previous = std::max(model.state[i].range.min, -limits::magnitude);
    for (const Int cut : cuts[i]) {
      require(previous < cut && cut <= std::min(model.state[i].range.max, limits::magnitude),
              "the grid's cuts are out of order");
      previous = cut;
    }
  }
  require(piece_count() < 1e18, "the grid has too many pieces");
}

double Grid::piece_count() const {
  double count = 1;
  for (const std::vector<Int>& own : cuts) count *= double(own.size() + 1);
  return count;
}

bool Grid::has_cuts() const { return !std::ranges::all_of(cuts, &std::vector<Int>::empty); }

Box Grid::box(const Model& model, Piece piece) const {
  Box result(cuts.size());
  for (int i = int(cuts.size()) - 1; i >= 0; --i) {
    const std::size_t interval = piece % (cuts[i].size() + 1);
    piece /= cuts[i].size() + 1;
    result[i] = {interval == 0 ? model.state[i].range.min : cuts[i][interval - 1],
                 interval == cuts[i].size() ? model.state[i].range.max : cuts[i][interval] - 1};
  }
  require(piece == 0, "a piece is not in the grid");
  return result;
}

Grid::Piece Grid::piece_at(std::span<const Int> state) const {
  Piece piece = 0;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    piece = piece * (cuts[i].size() + 1) + (std::ranges::upper_bound(cuts[i], state[i]) - cuts[i].begin());
  }
  return piece;
}

Grid::Piece Grid::piece_of(Probe& probe, const Jump* jump) const {
  Piece piece = 0;
  for (int i = 0; i < int(cuts.size()); ++i) {
    if (cuts[i].empty()) continue;
    const bool shifts = jump == nullptr || jump->is_shift();
    const Int offset = jump == nullptr ? 0 : jump->offset()[i];
    const Formula image = shifts ? Formula() : probe.simplified(jump->map()[i]);
    const auto is_passed = [&](Int cut) {
      return shifts ? probe.decide(Test::at_least(i, cut - offset)) : !probe.is_positive(Rational(cut) - image);
    };
    piece = piece * (cuts[i].size() + 1) + (std::ranges::partition_point(cuts[i], is_passed) - cuts[i].begin());
  }
  return piece;
}

int Domain::position(Grid::Piece piece) const {
  const auto found = pieces.find(piece);
  require(found != pieces.end(), "a jump leaves the closed set");
  return found->second;
}

Polynomial norm_of_x(const Model& model, Probe& probe) {
  Polynomial norm;
  for (const int i : model.x_slots()) norm += Polynomial(Monomial(i), probe.decide(Test::at_least(i, 0)) ? 1 : -1);
  return norm;
}

}  // namespace foster
