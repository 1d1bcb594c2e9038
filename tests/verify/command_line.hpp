#pragma once

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "lib/base/files.hpp"
#include "tests/support.hpp"

namespace foster {

/// Runs the built program, as a script would.
class CommandLine : public testing::Test {
 protected:
  struct Output {
    int code = 0;
    std::string out, err;
  };

  CommandLine() { prepare_folder(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// A line of shell in a scratch folder, where $foster is the program.
  Output shell(const std::string& line) const {
    const int status = std::system(
        fmt::format("cd '{}' && foster='{}' && {{ {}\n}} >out 2>err", folder.string(), FOSTER_PROGRAM, line).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, file("out"), file("err")};
  }
  Output run(const std::string& arguments) const { return shell("\"$foster\" " + arguments); }

  /// Expects exit code 2, no answer, and a message that holds `cause`.
  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Output output = run(arguments);
    EXPECT_EQ(output.code, 2) << arguments;
    EXPECT_EQ(output.out, "") << arguments;
    EXPECT_THAT(output.err, testing::HasSubstr(cause)) << arguments;
  }

  /// The JSON of a command, which must have the given keys and exit code.
  nlohmann::json answer(const std::string& arguments, std::initializer_list<const char*> keys = {},
                        int code = 0) const {
    const Output output = run(arguments + " --json");
    EXPECT_EQ(output.code, code) << arguments << "\n" << output.err;
    EXPECT_EQ(std::ranges::count(output.out, '\n'), 1) << output.out;
    auto result = nlohmann::json::parse(output.out);
    for (const char* key : keys) EXPECT_TRUE(result.contains(key)) << key << " is missing from " << output.out;
    return result;
  }

  std::string file(const std::string& name) const { return read_file(folder / name); }

  const std::filesystem::path folder = fmt::format("{}foster-cli-{}", testing::TempDir(), getpid());
};

/// The value of a {value, lower, upper} object, which must have all three.
inline std::optional<double> value_of(const nlohmann::json& estimate) {
  EXPECT_TRUE(estimate.contains("lower") && estimate.contains("upper")) << estimate;
  return estimate.at("value").is_null() ? std::nullopt : std::optional(estimate.at("value").get<double>());
}

}  // namespace foster
