#include "solvers/certify/proved_drift.hpp"

#include <algorithm>
#include <numeric>

#include "lib/check/argument.hpp"
#include "solvers/certify/paths.hpp"
#include "solvers/certify/prover.hpp"
#include "solvers/certify/simplex.hpp"

namespace foster {
namespace {

const Rational huge = Rational(2).pow(200);
constexpr Int far_reach = Int(1) << 24;
constexpr int most_sharpenings = 400;
constexpr std::size_t most_rays = 40;

/// Minus the drift on one cell, as  fall / total,  and |x|_1, all in the cell's orthant.
struct Fall {
  Polynomial fall, total, norm;
};

class DriftSearch {
 public:
  DriftSearch(Question& question, const Expression& lyapunov, int depth)
      : question_(question),
        closed_(find_closed_set(question.mixer, question.grid(depth), question.conduct)),
        lattice_(question.lattice(closed_)),
        condition_(drift_condition(question.model, closed_.domain, lyapunov, question.conduct)) {}

  const ClosedSet& closed() const { return closed_; }

  /// The best epsilon for the states with some variable beyond `reach`. Keeps the cells where none is positive.
  Rational best_epsilon(Int reach) {
    Box box;
    for (const Variable& variable : question_.model.state)
      box.push_back(variable.range.is_bounded() ? variable.range : Range{-reach, reach});
    Rational best = huge;
    failing_.clear();
    for_each_fall(box, [&](const Region& cell, const Orthant& orthant, const Fall& at) -> std::optional<Test> {
      // A curved drift is judged apart where a variable is large and where it is not.
      for (int i = 0; reach > 0 && at.fall.degree() > at.total.degree() + 1 && i < std::ssize(box); ++i) {
        const Range& range = cell.box()[i];
        if (range.min <= reach && !range.has_max()) return Test::at_least(i, reach + 1);
        if (range.max >= -reach && !range.has_min()) return Test::at_least(i, -reach);
      }
      const auto solution =
          solve_cell(orthant, at.fall, {{-at.norm * at.total, 0, huge, 1}, {at.total, 0, huge * huge, 0}});
      const Rational epsilon = solution ? solution->amounts[0] : 0;
      best = std::min(best, epsilon);
      if (epsilon.is_zero()) failing_.emplace_back(cell, at);
      return std::nullopt;
    });
    return best;
  }

  /// The least constant that the cells' programs give. Where the drift is curved, cells are narrowed to sharpen it.
  Rational constant_for(const Rational& epsilon) {
    std::optional<Rational> most;
    std::optional<Rational> attained;
    int narrowings = 0;
    for_each_fall({}, [&](const Region& cell, const Orthant& orthant, const Fall& at) -> std::optional<Test> {
      const Polynomial rest = at.fall - (at.norm * at.total).scaled(epsilon);
      const auto solution = solve_cell(orthant, rest, {{at.total, -huge, huge, -1}});
      const bool has_corner =
          std::ranges::all_of(orthant.constraints(), [](const Polynomial& p) { return p.constant() >= 0; });
      if (has_corner) attained = std::max(attained, std::optional(-rest.constant() / at.total.constant()));
      const bool is_sharp = solution && attained && solution->amounts[0] <= *attained + attained->abs() / 1000;
      if (!solution || (!is_sharp && narrowings < most_sharpenings && at.total.is_constant())) {
        if (std::optional<Test> test = narrowing_split(cell, rest); test && ++narrowings < 4 * most_sharpenings)
          return test;
      }
      require(solution.has_value(), "no constant is found for the drift");
      most = std::max(most, std::optional(solution->amounts[0]));
      return std::nullopt;
    });
    return most.value_or(0);
  }

  /// Tries the rays of the failing cells.
  std::optional<Certificate> witness(Certificate draft) {
    std::size_t tried = 0;
    for (const auto& [cell, at] : failing_) {
      for (const Point& direction : rays(cell, at)) {
        if (++tried > most_rays) return std::nullopt;
        if (follow(cell, direction, draft)) return draft;
      }
    }
    return std::nullopt;
  }

  void find_failing_cells() { best_epsilon(0); }

 private:
  using Visit = std::function<std::optional<Test>(const Region&, const Orthant&, const Fall&)>;

  void for_each_fall(const Box& outside, const Visit& visit) {
    std::vector<Fall> falls;
    for (const int action : lattice_.cases(question_.conduct)) {
      const auto work = [&](Probe& probe) {
        const auto [position, mixtures] = lattice_.cell(probe, question_.conduct, outside, action);
        falls.clear();
        for (const Mixture& mixture : mixtures) {
          falls.push_back({lattice_.left_side(condition_, known_, probe, position, mixture), mixture.total,
                           norm_of_x(question_.model, probe)});
        }
      };
      explore(Region(question_.model), work, [&](const Region& cell) -> std::optional<Test> {
        const Orthant orthant(cell);
        for (const auto& [fall, total, norm] : falls) {
          if (auto test = visit(cell, orthant, {orthant.shifted(fall), orthant.shifted(total), orthant.shifted(norm)}))
            return test;
        }
        return std::nullopt;
      });
    }
  }

  /// Integer directions along which a cell goes on for ever: the one where the drift's linear part rises most, and the
  /// one nearest each axis.
  std::vector<Point> rays(const Region& cell, const Fall& at) const {
    const int size = question_.model.state_size();
    const auto linear_part = [&](const Polynomial& p) {
      std::vector<Rational> row(size);
      for (int i = 0; i < size; ++i) row[i] = cell.box()[i].is_bounded() ? 0 : -p.coefficient(Monomial(i));
      return row;
    };
    const Orthant orthant(cell);
    std::vector<std::vector<Rational>> rows{linear_part(at.norm), linear_part(-at.norm)};
    std::vector<Rational> bounds{-1, 1};
    for (const Polynomial& constraint : orthant.constraints()) rows.push_back(linear_part(constraint));
    bounds.resize(rows.size());
    std::vector<Point> result;
    for (int aim = -1; aim < size; ++aim) {
      const auto ray = maximise_exactly(rows, bounds, linear_part(aim < 0 ? at.fall : -Polynomial::variable(aim)));
      if (!ray) break;
      Rational scale = 1;
      for (const Rational& step : *ray) scale = clearing(scale, step);
      if (scale > 10'000) continue;
      Point direction(size);
      for (int i = 0; i < size; ++i) direction[i] = *((*ray)[i] * scale).to_int() * (cell.box()[i].has_min() ? 1 : -1);
      if (std::ranges::count(result, direction) == 0) result.push_back(direction);
    }
    return result;
  }

  /// Looks for a path into the cell and a stride along the direction, starting further out each time.
  bool follow(Region cell, const Point& direction, Certificate& certificate) {
    const int moving =
        int(std::ranges::max_element(direction, {}, [](Int step) { return std::abs(step); }) - direction.begin());
    for (const Int depth : {2, 12}) {
      for (int i = 0; i < int(direction.size()); ++i) {
        const Range range = cell.box()[i];
        if (direction[i] != 0)
          cell.restrict(Test::at_least(i, direction[i] > 0 ? range.min + depth : range.max - depth), direction[i] > 0);
      }
      certificate.path =
          find_path(question_, question_.model.start(), [&](const Point& state) { return distance_to(cell, state); });
      if (certificate.path.empty()) return false;
      const Point& origin = certificate.path.back();
      // The distance to the nearest later point of the ray.
      const auto distance = [&](const Point& state) {
        const Int steps = std::max<Int>(1, (state[moving] - origin[moving]) / direction[moving]);
        double sum = 0;
        for (std::size_t i = 0; i < state.size(); ++i)
          sum += std::abs(double(state[i] - origin[i] - steps * direction[i]));
        return sum;
      };
      certificate.stride = find_path(question_, origin, distance, direction);
      try {
        if (certificate.stride.empty()) continue;
        complete(certificate, question_.budget());
        return true;
      } catch (const Rejected&) {
        continue;
      }
    }
    return false;
  }

  Question& question_;
  ClosedSet closed_;
  Lattice lattice_;
  Condition condition_;
  Lattice::Drifts known_;
  std::vector<std::pair<Region, Fall>> failing_;
};

}  // namespace

Certificate prove_drift(Question& question, const Expression& lyapunov) {
  question.budget().progress("bounding the drift on every cell");
  // A finer grid has a smaller closed set, which may leave out the cells that fail.
  for (const int depth : {0, 1, 3}) {
    DriftSearch search(question, lyapunov, depth);
    Certificate certificate = question.draft(Certificate::Theorem::drift, search.closed());
    certificate.lyapunov = lyapunov.place.source->text;
    Rational epsilon = search.best_epsilon(far_reach);
    if (epsilon.is_zero()) {
      search.find_failing_cells();
      certificate.theorem = Certificate::Theorem::no_drift;
      if (std::optional<Certificate> refutation = search.witness(certificate)) return *refutation;
      continue;
    }
    // If the best epsilon keeps growing with the distance, every one works.
    if (epsilon == huge || search.best_epsilon(far_reach * far_reach) > 2 * epsilon) epsilon = 1;
    const Rational room = search.closed().has_tails ? Rational(1) / 1'000'000 : 0;
    epsilon *= 1 - room;
    const Rational constant = search.constant_for(epsilon);
    certificate.constants.insert(
        {{"epsilon", epsilon * (1 - room)}, {"constant", constant + room * (1 + constant.abs())}});
    complete(certificate, question.budget());
    return certificate;
  }
  throw Rejected("the drift does not fall on some cell, and no ray in it is shown to be reachable");
}

}  // namespace foster
