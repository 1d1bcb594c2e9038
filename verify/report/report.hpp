#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "verify/finding.hpp"

namespace foster {

/// What one run of a study found. Every string is plain text.
struct Report {
  std::string study;
  std::string description;
  double seconds = 0;
  std::vector<Finding> findings;
};

/// Writes results.json and then report.html, so that the results survive a failure to draw them.
/// Creates `folder`. Throws InputError if a file cannot be written or gnuplot is missing.
void write_report(const Report& report, const std::filesystem::path& folder);

}  // namespace foster
