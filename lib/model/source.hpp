#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lib/base/error.hpp"

namespace foster {

/// A named text: a file, or the argument of an option.
struct Source {
  std::string name;
  std::string text;
};

/// A byte in a Source.
struct Place {
  std::shared_ptr<const Source> source;
  std::size_t offset = 0;

  /// The byte at a line and a column, both counted in characters from 1.
  static Place at(std::shared_ptr<const Source> source, std::size_t line, std::size_t column);
  Place operator+(std::size_t bytes) const { return {source, offset + bytes}; }

  /// "name:line:column: cause", then the line with a caret under this place.
  InputError error(std::string_view cause) const;
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw error(fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace foster
