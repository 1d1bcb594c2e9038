#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace foster::bench {

/// What a whole process printed, and what it took.
struct Process {
  nlohmann::json answer;
  double seconds = 0;
  double peak_bytes = 0;
  int exit_code = 0;
};

/// Runs a shell command that prints JSON. A run of under `repeat_below` seconds is made three times, and the fastest
/// counts, since noise only ever adds.
Process run_process(const std::string& command, double repeat_below = 8);

/// The same, for the arguments of a foster command.
Process run_foster(const std::string& arguments, double repeat_below = 8);

}  // namespace foster::bench
