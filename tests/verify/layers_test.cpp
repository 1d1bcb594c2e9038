// Holds the sources to the structure that docs/architecture.md gives.
#include <gtest/gtest.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <filesystem>
#include <set>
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

/// Calls visit(path, line) for each line of the product's C++.
template <class Visit>
void for_each_source_line(Visit visit) {
  const std::filesystem::path root = FOSTER_TEST_DATA "/../..";
  for (const char* folder : {"lib", "solvers", "verify"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / folder)) {
      if (!entry.path().extension().string().ends_with("pp")) continue;
      std::istringstream text(read_file(entry.path()));
      for (std::string line; std::getline(text, line);) visit(entry.path().lexically_relative(root), line);
    }
  }
}

TEST(Includes, PointOneWay) {
  const std::string opening = "#include \"";
  int includes = 0;
  for_each_source_line([&](const std::filesystem::path& path, const std::string& line) {
    if (!line.starts_with(opening)) return;
    ++includes;
    EXPECT_LE(layer_of(line.substr(opening.size())), layer_of(path)) << path << ": " << line;
  });
  EXPECT_GT(includes, 0);
}

// The linker would merge the members of two such types without a word.
TEST(Headers, DefineNoTypeTwice) {
  std::set<std::string> names;
  for_each_source_line([&](const std::filesystem::path& path, std::string line) {
    if (path.extension() != ".hpp" || !line.ends_with('{') ||
        !(line.starts_with("struct ") || line.starts_with("class ")))
      return;
    boost::erase_first(line, "[[nodiscard]] ");
    const std::size_t first = line.find(' ') + 1;
    EXPECT_TRUE(names.insert(line.substr(first, line.find(' ', first) - first)).second) << path << ": " << line;
  });
  EXPECT_GT(names.size(), 0);
}

}  // namespace
}  // namespace foster
