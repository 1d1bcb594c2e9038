#pragma once

#include <fmt/core.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foster {

/// The user's file, option or argument is wrong. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// "; did you mean 'x'?" for the known name nearest to `name`, or a list of the known ones when none is near.
std::string suggest(std::string_view name, std::span<const std::string> known);

}  // namespace foster
