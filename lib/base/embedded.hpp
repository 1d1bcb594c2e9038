#pragma once

#include <span>
#include <string_view>

namespace foster {

/// A text file compiled into the program by cmake/embed.cmake.
struct EmbeddedFile {
  std::string_view name;  // without folder or extension
  std::string_view text;
};

}  // namespace foster
