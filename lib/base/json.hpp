#pragma once

#include <nlohmann/json.hpp>

#include "lib/base/error.hpp"

namespace foster {

/// Parses JSON from a file that anyone may have written. Copying or printing a value recurses, so the depth is limited.
/// Throws InputError past that limit, and the library's errors for malformed text.
inline nlohmann::json parse_json(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool in_string = false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text[k] == '"') in_string = !in_string;
    if (!in_string) depth += int(text[k] == '[' || text[k] == '{') - int(text[k] == ']' || text[k] == '}');
    if (text[k] == '\\') ++k;
    if (depth > deepest) throw InputError("JSON may nest {} deep at most", deepest);
  }
  return nlohmann::json::parse(text);
}

}  // namespace foster
