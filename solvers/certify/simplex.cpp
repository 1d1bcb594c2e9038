#include "solvers/certify/simplex.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace foster {
namespace {

using Row = std::vector<Rational>;

/// Each basic variable, and then each objective, as  row.back() - sum of row[j] * nonbasic[j].
class Dictionary {
 public:
  /// The last nonbasic variable is an artificial one, subtracted from every constraint.
  Dictionary(const std::vector<Row>& constraints, const Row& bounds, const Row& objective)
      : size_(int(objective.size())), rows_(constraints), basic_(constraints.size()), nonbasic_(size_ + 1) {
    for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i].insert(rows_[i].end(), {-1, bounds[i]});
    Row& real = rows_.emplace_back(size_ + 2);
    std::ranges::transform(objective, real.begin(), std::negate());
    rows_.emplace_back(size_ + 2)[size_] = 1;
    std::iota(basic_.begin(), basic_.end(), size_);
    std::iota(nonbasic_.begin(), nonbasic_.end(), 0);
    nonbasic_.back() = artificial;
  }

  std::optional<Row> solve() {
    const std::size_t count = basic_.size();
    const auto worst =
        std::ranges::min_element(rows_.begin(), rows_.end() - 2, {}, [](const Row& row) { return row.back(); });
    if (count > 0 && worst->back().sign() < 0) {
      pivot(worst - rows_.begin(), size_);
      optimise(count + 1);
      if (rows_.back().back().sign() < 0) return std::nullopt;
      drive_out_artificial();
    }
    optimise(count);
    Row solution(size_);
    for (std::size_t i = 0; i < count; ++i) {
      if (0 <= basic_[i] && basic_[i] < size_) solution[basic_[i]] = rows_[i].back();
    }
    return solution;
  }

 private:
  static constexpr int artificial = -1;

  void pivot(std::size_t leaving, std::size_t entering) {
    Row& pivot_row = rows_[leaving];
    const Rational inverse = 1 / std::exchange(pivot_row[entering], 1);
    for (Rational& entry : pivot_row) entry *= inverse;
    for (Row& row : rows_) {
      if (&row == &pivot_row || row[entering].is_zero()) continue;
      const Rational factor = std::exchange(row[entering], 0);
      for (std::size_t j = 0; j < row.size(); ++j) row[j] -= factor * pivot_row[j];
    }
    std::swap(basic_[leaving], nonbasic_[entering]);
  }

  void optimise(std::size_t objective) {
    for (;;) {
      int entering = -1;
      for (int j = 0; j <= size_; ++j) {
        if (rows_[objective][j].sign() >= 0 || nonbasic_[j] == artificial) continue;
        if (entering < 0 || nonbasic_[j] < nonbasic_[entering]) entering = j;
      }
      if (entering < 0) return;
      std::optional<std::pair<Rational, int>> tightest;
      std::size_t leaving = 0;
      for (std::size_t i = 0; i < basic_.size(); ++i) {
        if (rows_[i][entering].sign() <= 0) continue;
        const std::pair ratio(rows_[i].back() / rows_[i][entering], basic_[i]);
        if (!tightest || ratio < *tightest) std::tie(tightest, leaving) = std::tie(ratio, i);
      }
      if (!tightest) return;
      pivot(leaving, entering);
    }
  }

  void drive_out_artificial() {
    const std::size_t row = std::ranges::find(basic_, artificial) - basic_.begin();
    if (row == basic_.size()) return;
    const auto nonzero = std::find_if_not(rows_[row].begin(), rows_[row].end() - 1, std::mem_fn(&Rational::is_zero));
    if (nonzero != rows_[row].end() - 1) pivot(row, nonzero - rows_[row].begin());
  }

  int size_;
  std::vector<Row> rows_;
  std::vector<int> basic_, nonbasic_;
};

}  // namespace

std::optional<Row> maximise_exactly(const std::vector<Row>& rows, const Row& bounds, const Row& objective) {
  return Dictionary(rows, bounds, objective).solve();
}

}  // namespace foster
