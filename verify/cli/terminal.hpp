#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foster::cli {

/// Rewrites one line of standard error, if that is a terminal and the work has gone on for a while. Thread-safe.
void show_progress(std::string_view line);
void clear_progress();

/// Rows of text with their columns lined up.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

}  // namespace foster::cli
