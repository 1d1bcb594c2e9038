#include "verify/report/gnuplot.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

#include "lib/base/error.hpp"

namespace foster {
namespace {

/// A nameless file as one of the child's streams. Unlike a pipe, it cannot fill up and block either side.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view text = "") {
    if (!file_ || write(descriptor(), text.data(), text.size()) != std::ssize(text)) {
      throw std::system_error(errno, std::generic_category(), "cannot write a temporary file");
    }
    lseek(descriptor(), 0, SEEK_SET);
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string text() const {
    std::string text(lseek(descriptor(), 0, SEEK_END), '\0');
    if (pread(descriptor(), text.data(), text.size(), 0) != std::ssize(text)) {
      throw std::system_error(errno, std::generic_category(), "cannot read a temporary file");
    }
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

}  // namespace

std::string run_gnuplot(std::string_view script) {
  const ScratchFile input(script);
  const ScratchFile output;
  const ScratchFile errors;
  std::string program = "gnuplot";
  std::string option = "--default-settings";
  const std::array<char*, 3> arguments = {program.data(), option.data(), nullptr};

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, program.c_str(), &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (failure != 0) {
    throw InputError("cannot run gnuplot, which draws the plots: {}; install the package gnuplot-nox",
                     std::strerror(failure));
  }

  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0) {
    throw std::runtime_error("gnuplot failed: " + errors.text());
  }
  return output.text();
}

}  // namespace foster
