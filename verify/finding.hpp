#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "verify/verdict.hpp"

namespace foster {

struct Series {
  enum class Style : std::uint8_t { line, points, line_and_points, dashed };
  std::string label;
  std::vector<double> x, y;
  std::vector<double> lower, upper;  // an interval round each y, or empty
  Style style = Style::line;
};

struct Plot {
  std::string caption;
  std::string x_label, y_label;
  bool log_x = false, log_y = false;
  std::vector<Series> series;
};

/// A number or a word that a verdict rests on, written with the digits that are known.
struct Figure {
  std::string name;
  std::string value;
};

/// One claim judged on one model. Every string is plain text.
struct Finding {
  std::string id;     // such as "npg.drift"
  std::string model;  // its name, with any settings
  Verdict verdict = Verdict::inconclusive;
  std::string statement;  // the claim, in our words
  std::string rule;       // what decides the verdict, fixed before the run
  std::string summary;    // one sentence: what was found
  std::string scope;      // boxes, seeds and run lengths
  std::vector<Figure> figures;
  std::vector<Plot> plots;
  std::string command;  // reruns this finding
  double seconds = 0;
};

}  // namespace foster
