#include "verify/cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <mutex>

namespace foster::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// One column short of the terminal's width, since a line that wraps cannot be erased.
std::size_t progress_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

struct ProgressLine {
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  const Clock::time_point start = Clock::now();
  Clock::time_point due = start + 200ms;
  bool shown = false;
  std::mutex mutex;
} progress;

}  // namespace

void show_progress(std::string_view line) {
  if (!progress.on_terminal) return;
  const std::lock_guard lock(progress.mutex);
  const Clock::time_point now = Clock::now();
  if (now < progress.due) return;
  progress.due = now + 50ms;
  progress.shown = true;
  const std::string text =
      fmt::format("{:.0f} s  {}", std::chrono::duration<double>(now - progress.start).count(), line);
  fmt::print(stderr, "\r\033[K{}", text.substr(0, progress_width()));
}

void clear_progress() {
  const std::lock_guard lock(progress.mutex);
  if (progress.shown) fmt::print(stderr, "\r\033[K");
  progress.shown = false;
}

}  // namespace foster::cli
