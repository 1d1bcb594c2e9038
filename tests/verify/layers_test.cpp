// Holds the includes to the order that docs/architecture.md gives.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <vector>

#include "lib/base/files.hpp"

namespace foster {
namespace {

/// The position of the deepest of these folders that holds a path.
std::ptrdiff_t layer_of(std::filesystem::path path) {
  static const std::vector<std::filesystem::path> layers{
      "lib/base",        "lib/number",      "lib/model",     "lib/cells",   "lib/policy",     "lib/check",
      "lib/nn",          "lib/sim",         "lib/learned",   "lib/traffic", "solvers/linear", "solvers/exact",
      "solvers/certify", "solvers",         "solvers/learn", "verify",      "verify/report",  "verify/claims",
      "verify/study",    "verify/commands", "verify/cli"};
  while (!path.empty() && std::ranges::count(layers, path) == 0) path = path.parent_path();
  return std::ranges::find(layers, path) - layers.begin();
}

TEST(Includes, PointOneWay) {
  const std::filesystem::path root = FOSTER_TEST_DATA "/../..";
  const std::string opening = "#include \"";
  int includes = 0;
  for (const char* folder : {"lib", "solvers", "verify"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / folder)) {
      if (!entry.path().extension().string().ends_with("pp")) continue;
      std::istringstream text(read_file(entry.path()));
      for (std::string line; std::getline(text, line);) {
        if (!line.starts_with(opening)) continue;
        ++includes;
        EXPECT_LE(layer_of(line.substr(opening.size())), layer_of(entry.path().lexically_relative(root)))
            << entry.path() << ": " << line;
      }
    }
  }
  EXPECT_GT(includes, 0);
}

}  // namespace
}  // namespace foster
