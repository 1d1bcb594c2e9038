#pragma once

#include <cstdint>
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
