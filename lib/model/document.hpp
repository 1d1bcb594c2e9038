#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "lib/model/source.hpp"

namespace foster {

/// A TOML value that remembers where it was written. Tables keep the file's order, and numbers their digits.
struct Entry {
  enum class Kind : std::uint8_t { number, string, boolean, array, table };

  Kind kind = Kind::table;
  std::string key;  // within its table
  Place key_place;
  Place place;       // of a string, its first character
  std::string text;  // a string, a decimal, "true" or "false"
  std::vector<Entry> children;

  /// Throws InputError unless this is of the given kind.
  const Entry& as(Kind wanted) const;
  /// Throws InputError unless this is a table with no key but these.
  void allow_keys(std::initializer_list<std::string> keys) const;
  /// Throws InputError if this file has a `version` other than 1. `files` is "models" or "studies".
  void require_known_version(std::string_view files) const;
  const Entry* find(std::string_view name) const;
  /// Like find(), but a missing key is an InputError, which ends with `help`.
  const Entry& require(std::string_view name, std::string_view help) const;
};

/// Parses TOML. Throws InputError with the line and column of a mistake.
Entry parse_document(Source source);

}  // namespace foster
