#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace foster {

struct Series {
  enum class Style : std::uint8_t { line, points, line_and_points, dashed };
  std::string label;
  std::vector<double> x, y;
  std::vector<double> lower, upper;  // an interval round each y, or empty
  Style style = Style::line;
};

/// A dashed horizontal line.
inline Series level(std::string label, double y, double from, double to) {
  return {std::move(label), {from, to}, {y, y}, {}, {}, Series::Style::dashed};
}

/// A point for each item.
template <class Items, class X, class Y>
Series curve(std::string label, Series::Style style, const Items& items, X x, Y y) {
  Series series{.label = std::move(label), .style = style};
  for (const auto& item : items) {
    series.x.push_back(std::invoke(x, item));
    series.y.push_back(std::invoke(y, item));
  }
  return series;
}

/// The mean cost in each equal part of a run, against the middle of that part in thousands of steps.
inline Series cost_over_time(std::string label, const std::vector<double>& profile, std::int64_t steps) {
  Series series{std::move(label), {}, profile};
  for (std::size_t k = 0; k < profile.size(); ++k)
    series.x.push_back((double(k) + 0.5) * double(steps) / 1000 / double(profile.size()));
  return series;
}

/// A colour for each point of a rectangular lattice.
struct Map {
  std::string label;
  double first_x = 0, first_y = 0;
  double step_x = 1, step_y = 1;
  int columns = 0;
  std::vector<double> values;           // row by row, from the bottom; NaN leaves a blank
  std::vector<std::string> categories;  // if not empty, each value is a position in this list
};

struct Plot {
  std::string caption;
  std::string x_label, y_label;
  bool log_x = false, log_y = false;
  std::vector<Series> series;
  Map map;  // lies under the series, if it has values
};

}  // namespace foster
