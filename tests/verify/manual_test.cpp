// Runs the commands that the README and the tutorial show.
#include "tests/verify/command_line.hpp"

namespace foster {
namespace {

class Manual : public CommandLine, public testing::WithParamInterface<const char*> {};

TEST_P(Manual, PrintsWhatItShows) {
  std::istringstream page(read_file(std::string(FOSTER_TEST_DATA "/../../") + GetParam()));
  std::string block;  // the language of the one that is open
  std::string name;   // of the file that it holds, from its first line
  std::string printed;
  int commands = 0;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      block = line.substr(3);
      name.clear();
    } else if (block == "toml" && name.empty()) {
      write_file(folder / (name = line.substr(2)), line + "\n");
    } else if (block == "toml") {
      write_file(folder / name, file(name) + line + "\n");
    } else if (block == "console" && line.starts_with("$ ")) {
      const Output output = run(line.substr(line.find("foster ") + 7));
      EXPECT_EQ(output.code, 0) << line << "\n" << output.err;
      printed = output.out;
      ++commands;
    } else if (block == "console" &&
               (line.starts_with("status") || line.starts_with("cost") || line.starts_with("mean"))) {
      // The last digits, and the box, may depend on the processor.
      EXPECT_THAT(printed, testing::HasSubstr(line.substr(0, std::min(line.size() - 1, line.find('.')) + 3)));
    }
  }
  EXPECT_GT(commands, 0);
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual, testing::Values("README.md", "docs/tutorial.md"));

}  // namespace
}  // namespace foster
