#include "verify/commands/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include "lib/model/load.hpp"
#include "solvers/exact/box.hpp"

namespace foster {
namespace {

constexpr Int most_cells_on_a_side = 400;
/// A number at some points of the axes; with one axis the second coordinate is 0.
using Field = std::map<std::array<Int, 2>, double>;

class Painter {
 public:
  Painter(const Model& model, const Slice& slice) : model_(model), slice_(slice) {}

  Field column(const Table& table, int column) const {
    Field field;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (lies_in_slice(table, row, model_.state_size())) field[place(table, row)] = table.at(row, column);
    }
    return field;
  }

  /// The likeliest action at each point, as its position among those `taken`, for each joint observation.
  std::map<Point, Field> choices(const Table& actions, std::vector<Point>& taken) const {
    std::map<Point, Field> chosen;
    std::map<Point, Field> likeliest;
    std::map<Point, int> numbers;
    const auto slots = [&](std::size_t row, int from, int to) {
      Point values(to);
      for (int slot = from; slot < to; ++slot) values[slot] = Int(actions.at(row, slot));
      return values;
    };
    for (std::size_t row = 0; row < actions.rows(); ++row) {
      const double probability = actions.at(row, model_.draw_slot());
      if (probability == 0 || !lies_in_slice(actions, row, model_.situation_size())) continue;
      const Point seen = slots(row, model_.state_size(), model_.situation_size());
      double& most = likeliest[seen][place(actions, row)];
      if (probability <= most) continue;
      most = probability;
      chosen[seen][place(actions, row)] =
          numbers.emplace(slots(row, model_.situation_size(), model_.draw_slot()), numbers.size()).first->second;
    }
    taken.resize(numbers.size());
    for (const auto& [action, number] : numbers) taken[number] = action;
    return chosen;
  }

  Plot plot(const std::string& caption, const std::string& label, const Field& field) const {
    Plot plot{caption + where(), model_.state[slice_.axes[0]].name, label};
    if (slice_.axes.size() == 1) {
      Series& series = plot.series.emplace_back();
      for (const auto& [at, value] : field) {
        series.x.push_back(double(at[0]));
        series.y.push_back(value);
      }
      return plot;
    }
    plot.y_label = model_.state[slice_.axes[1]].name;
    std::array<Range, 2> sides;
    std::array<Int, 2> steps{};
    for (const int k : {0, 1}) {
      const auto [least, most] =
          std::ranges::minmax_element(field, {}, [k](const auto& entry) { return entry.first[k]; });
      sides[k] = {least->first[k], most->first[k]};
      steps[k] = 1 + sides[k].size() / most_cells_on_a_side;
    }
    plot.map = {label,
                double(sides[0].min),
                double(sides[1].min),
                double(steps[0]),
                double(steps[1]),
                int(2 + (sides[0].size() - 2) / steps[0])};
    for (Int y = sides[1].min; y <= std::max(sides[1].max, sides[1].min + 1); y += steps[1]) {
      for (int column = 0; column < plot.map.columns; ++column) {
        const auto found = field.find({sides[0].min + column * steps[0], y});
        plot.map.values.push_back(found == field.end() ? std::nan("") : found->second);
      }
    }
    return plot;
  }

 private:
  bool lies_in_slice(const Table& table, std::size_t row, int slots) const {
    return std::ranges::all_of(slice_.fixed, [&](const auto& entry) {
      return entry.first >= slots || table.at(row, entry.first) == double(entry.second);
    });
  }

  std::array<Int, 2> place(const Table& table, std::size_t row) const {
    return {Int(table.at(row, slice_.axes[0])), slice_.axes.size() > 1 ? Int(table.at(row, slice_.axes[1])) : 0};
  }

  std::string where() const {
    std::string text;
    for (const auto& [slot, value] : slice_.fixed) {
      if (slot < model_.state_size()) text += fmt::format(", {} = {}", model_.state[slot].name, value);
    }
    return text;
  }

  const Model& model_;
  const Slice& slice_;
};

/// The number of points off the axes at which the action is not the commonest one.
std::ptrdiff_t variety(const Field& field) {
  std::map<double, std::ptrdiff_t> counts;
  std::ptrdiff_t all = 0;
  std::ptrdiff_t most = 0;
  for (const auto& [at, action] : field) {
    if (at[0] == 0 || at[1] == 0) continue;
    most = std::max(most, ++counts[action]);
    ++all;
  }
  return all - most;
}

Plot draw_policy(const Model& model, const Painter& painter, const Table& actions) {
  std::vector<Point> taken;
  const std::map<Point, Field> chosen = painter.choices(actions, taken);
  if (chosen.empty()) return {};
  // From the back, where the observations are largest: a link that is up, say.
  const auto& [seen, field] = *std::ranges::max_element(chosen.rbegin(), chosen.rend(), {},
                                                        [](const auto& entry) { return variety(entry.second); });
  Plot plot = painter.plot(
      model.observations.empty() ? "The policy" : "The policy, " + model.describe(seen, model.state_size()), "action",
      field);
  if (plot.series.empty()) {
    for (const Point& action : taken) plot.map.categories.push_back(model.describe(action, model.situation_size()));
    return plot;
  }
  // With one axis, each decision variable gets a series.
  const Series all = std::exchange(plot.series, {}).front();
  plot.y_label = "decision";
  for (int slot = model.situation_size(); slot < model.draw_slot(); ++slot) {
    Series& series = plot.series.emplace_back(
        Series{.label = model.variable(slot).name, .x = all.x, .style = Series::Style::points});
    for (const double action : all.y) series.y.push_back(double(taken[std::size_t(action)][slot]));
  }
  return plot;
}

}  // namespace

Slice::Slice(const Model& model, const std::string& text) {
  if (!text.empty()) fixed = parse_values(model, text, "--slice", model.situation_size());
  for (const bool wants_long : {true, false}) {
    for (int i = 0; i < model.state_size(); ++i) {
      if (is_long(model.state[i]) != wants_long || fixed.contains(i)) continue;
      if (axes.size() < 2) {
        axes.push_back(i);
      } else {
        fixed[i] = model.state[i].start;
      }
    }
  }
  if (axes.empty()) throw InputError("--slice must leave a state variable free");
}

std::map<std::string, Plot> draw_solution(const Model& model, const Slice& slice, const Table& states,
                                          const Table& actions) {
  const Painter painter(model, slice);
  const Field values = painter.column(states, model.state_size());
  if (values.empty()) return {};
  std::map<std::string, Plot> plots{{"values", painter.plot("The relative values", "relative value", values)}};
  Field law = painter.column(states, model.state_size() + 1);
  for (auto& [at, probability] : law) probability = probability > 0 ? std::log10(probability) : std::nan("");
  if (std::ranges::any_of(law, [](const auto& entry) { return std::isfinite(entry.second); }))
    plots["law"] = painter.plot("The stationary law", "log10 of the probability", law);
  if (Plot policy = model.action_count() > 1 ? draw_policy(model, painter, actions) : Plot(); !policy.caption.empty())
    plots["policy"] = std::move(policy);
  return plots;
}

}  // namespace foster
