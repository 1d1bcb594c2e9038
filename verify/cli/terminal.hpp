#pragma once

#include <string_view>

namespace foster::cli {

/// Rewrites one line of standard error, if that is a terminal and the work has gone on for a while. Thread-safe.
void show_progress(std::string_view line);
void clear_progress();

}  // namespace foster::cli
