#pragma once

#include <string>
#include <vector>

#include "verify/plot.hpp"
#include "verify/verdict.hpp"

namespace foster {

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
};

}  // namespace foster
