#include "bench/suite/process.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "lib/base/budget.hpp"
#include "lib/base/files.hpp"

namespace foster::bench {
namespace {

Process run_once(const std::string& command) {
  const auto output = std::filesystem::temp_directory_path() / fmt::format("foster-bench-{}.json", getpid());
  const std::string line = fmt::format("exec {} > '{}'", command, output.string());
  const Budget clock;
  const pid_t child = fork();
  if (child == 0) _exit(execl("/bin/sh", "sh", "-c", line.c_str(), nullptr));
  rusage usage{};
  int status = 0;
  if (wait4(child, &status, 0, &usage) != child || !WIFEXITED(status)) throw std::runtime_error(command + " failed");
  const double seconds = clock.seconds();
  const std::string text = read_file(output);
  std::filesystem::remove(output);
  return {nlohmann::json::parse(text), seconds, 1024.0 * double(usage.ru_maxrss), WEXITSTATUS(status)};
}

}  // namespace

Process run_process(const std::string& command, double repeat_below) {
  Process best = run_once(command);
  for (int more = best.seconds < repeat_below ? 2 : 0; more > 0; --more) {
    Process next = run_once(command);
    if (next.seconds < best.seconds) best = std::move(next);
  }
  fmt::print(stderr, "{:8.3f} s  {}\n", best.seconds, command);
  return best;
}

Process run_foster(const std::string& arguments, double repeat_below) {
  return run_process(fmt::format("'{}/foster' {} --json", FOSTER_PROGRAMS, arguments), repeat_below);
}

}  // namespace foster::bench
