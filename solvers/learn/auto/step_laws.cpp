#include "solvers/learn/auto/step_laws.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "solvers/learn/auto/flows.hpp"

namespace foster {
namespace {

/// A statistic must pass this for a split: 4.5 deviations.
constexpr double split_level = 20;
/// Differences of cost below this share of the mean cost make no split.
constexpr double negligible_cost = 1e-3;
constexpr int deepest = 64;

/// An increasing map that keeps the values up to 8 apart, and four in each doubling beyond.
int bucket(std::int64_t value) {
  const auto size = std::uint64_t(std::abs(value));
  const int shift = std::max(0, int(std::bit_width(size)) - 3);
  return (value < 0 ? -1 : 1) * (4 * shift + int(size >> shift));
}

/// One action in one situation.
struct Row {
  PointNumbers::Coordinates situation;
  const Experience::Tally* tally = nullptr;
  std::size_t first_flow = 0, end_flow = 0;
  double cost = 0, cost_weight = 0;  // an estimate of what the action adds
};

struct Totals {
  std::vector<Flux> flows;
  double time = 0, cost = 0, cost_squares = 0, cost_weight = 0, cost_rows = 0;
  std::int64_t least = std::numeric_limits<std::int64_t>::max(), most = std::numeric_limits<std::int64_t>::min();

  void add(const Totals& other) {
    for (std::size_t k = 0; k < flows.size(); ++k) flows[k] += other.flows[k];
    time += other.time;
    cost += other.cost;
    cost_weight += other.cost_weight;
    most = std::max(most, other.most);
  }
};

class Grower {
 public:
  Grower(const Experience& experience, const StepLaws& earlier)
      : experience_(experience),
        empty_{std::vector<Flux>(4 * experience.shape().state_inputs)},
        rows_(experience.shape().actions),
        rates_(experience.moves().size()) {
    double time = 0;
    for (int s = 0; s < std::ssize(experience.situations()); ++s) {
      add_rows(experience.points()[s], experience.situations()[s].tallies, earlier);
      for (const Experience::Tally& tally : experience.situations()[s].tallies) {
        time += tally.time;
        least_cost_ += negligible_cost * std::abs(tally.cost);
      }
    }
    least_cost_ /= time;
  }

  StepLaws grow() {
    result_.contexts.nodes.resize(rows_.size());
    for (int action = 0; action < std::ssize(rows_); ++action) grow(action, rows_[action], 0);
    return std::move(result_);
  }

 private:
  /// Only a situation in which several actions were tried shows what each adds to the cost. The estimate goes half way
  /// from the earlier one to what the others imply, since theirs move at the same time.
  void add_rows(PointNumbers::Coordinates situation, const std::vector<Experience::Tally>& tallies,
                const StepLaws& earlier) {
    double time = 0;
    double shared = 0;
    for (const Experience::Tally& tally : std::span(tallies).first(tallies.size() > 1 ? tallies.size() : 0)) {
      time += tally.time;
      shared += tally.cost - tally.time * earlier.cost(situation, tally.action);
    }
    for (const Experience::Tally& tally : tallies) {
      Row row{situation, &tally, flows_.size()};
      for (const auto& [move, count] : tally.results) {
        for_each_flow(experience_.moves()[move], double(count), [&](int index, const Flux& flow) {
          const auto known = std::ranges::find(flows_.begin() + std::ptrdiff_t(row.first_flow), flows_.end(), index,
                                               &std::pair<int, Flux>::first);
          (known == flows_.end() ? flows_.emplace_back(index, Flux()) : *known).second += flow;
        });
      }
      row.end_flow = flows_.size();
      if (time > tally.time) {
        const double added = earlier.cost(situation, tally.action);
        const double own = tally.cost - tally.time * added;
        row.cost = added + (own / tally.time - (shared - own) / (time - tally.time)) / 2;
        row.cost_weight = tally.time * (1 - tally.time / time);
      }
      rows_[tally.action].push_back(row);
    }
  }

  void add(Totals& totals, const Row& row) const {
    for (std::size_t k = row.first_flow; k < row.end_flow; ++k) totals.flows[flows_[k].first] += flows_[k].second;
    totals.time += row.tally->time;
    totals.cost += row.cost_weight * row.cost;
    totals.cost_squares += row.cost_weight * row.cost * row.cost;
    totals.cost_weight += row.cost_weight;
    totals.cost_rows += double(row.cost_weight > 0);
  }

  /// By how much the statistics pass their level, in all.
  double gain(const Totals& low, const Totals& all) const {
    double sum = 0;
    for (std::size_t k = 0; k < all.flows.size(); ++k)
      sum += std::max(
          0.0, flow_difference(low.flows[k], low.time, all.flows[k] - low.flows[k], all.time - low.time) - split_level);
    const double share = all.cost_weight > 0 ? low.cost_weight / all.cost_weight : 0;
    if (share <= 1e-9 || share >= 1 - 1e-9) return sum;
    const double difference = (low.cost / low.cost_weight - all.cost / all.cost_weight) / (1 - share);
    if (std::abs(difference) <= least_cost_) return sum;
    const double variance = (all.cost_squares - all.cost * all.cost / all.cost_weight) / all.cost_rows;
    return sum + std::max(0.0, low.cost_weight * (1 - share) * difference * difference / variance - split_level);
  }

  Contexts::Node best_split(std::span<const Row> rows, const Totals& all) const {
    Contexts::Node best;
    double best_gain = 0;
    for (int input = 0; input < experience_.shape().inputs; ++input) {
      const auto value = [input](const Row& row) { return row.situation[input]; };
      const auto [least, most] = std::ranges::minmax(rows, {}, value);
      const int first = bucket(value(least));
      std::vector<Totals> buckets(bucket(value(most)) - first + 1, empty_);
      for (const Row& row : rows.first(buckets.size() > 1 ? rows.size() : 0)) {
        Totals& totals = buckets[bucket(value(row)) - first];
        add(totals, row);
        totals.least = std::min(totals.least, value(row));
        totals.most = std::max(totals.most, value(row));
      }
      Totals low = empty_;
      for (const Totals& next : buckets) {
        if (const double found = low.time > 0 && next.time > 0 ? gain(low, all) : 0; found > best_gain) {
          best_gain = found;
          // Values never seen go with those further from 0.
          best = {input, next.least <= 0 ? next.least - 1 : low.most};
        }
        low.add(next);
      }
    }
    return best;
  }

  void grow(int node, std::span<Row> rows, int depth) {
    Totals all = empty_;
    for (const Row& row : rows) add(all, row);
    std::vector<Contexts::Node>& nodes = result_.contexts.nodes;
    Contexts::Node split = rows.size() > 1 && depth < deepest ? best_split(rows, all) : Contexts::Node();
    split.next = int(split.input < 0 ? result_.laws.size() : nodes.size());
    nodes[node] = split;
    if (split.input < 0) return add_law(rows, all);
    nodes.resize(nodes.size() + 2);
    const auto high =
        std::ranges::partition(rows, [&](const Row& row) { return row.situation[split.input] <= split.limit; });
    grow(split.next, {rows.begin(), high.begin()}, depth + 1);
    grow(split.next + 1, high, depth + 1);
  }

  void add_law(std::span<const Row> rows, const Totals& all) {
    StepLaws::Law& law =
        result_.laws.emplace_back(StepLaws::Law{all.time, all.cost_weight > 0 ? all.cost / all.cost_weight : 0});
    for (const Row& row : rows) {
      for (const auto& [move, count] : row.tally->results) {
        if (rates_[move] == 0) law.moves.emplace_back(move, 0);
        rates_[move] += double(count) / all.time;
      }
    }
    for (auto& [move, rate] : law.moves) std::swap(rate, rates_[move]);
  }

  const Experience& experience_;
  const Totals empty_;
  std::vector<std::vector<Row>> rows_;  // for each action
  std::vector<std::pair<int, Flux>> flows_;
  std::vector<double> rates_;  // of each move; 0 between uses
  double least_cost_ = 0;
  StepLaws result_;
};

}  // namespace

StepLaws find_step_laws(const Experience& experience, const StepLaws& earlier) {
  return Grower(experience, earlier).grow();
}

}  // namespace foster
