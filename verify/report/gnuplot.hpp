#pragma once

#include <string>
#include <string_view>

namespace foster {

/// What gnuplot prints for `script`, run with no shell and none of the user's settings.
/// Throws InputError if gnuplot cannot be started, and std::runtime_error with its message if it fails.
std::string run_gnuplot(std::string_view script);

}  // namespace foster
