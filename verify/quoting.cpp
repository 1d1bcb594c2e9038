#include "verify/quoting.hpp"

#include <algorithm>
#include <cctype>

namespace foster {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=./,").find(char(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::string toml_text(const Entry& entry) {
  if (entry.kind == Entry::Kind::table) entry.place.fail("expected a number, a string or an array, not a table");
  std::string text;
  if (entry.kind == Entry::Kind::array) {
    for (const Entry& child : entry.children) text += (text.empty() ? "" : ",") + toml_text(child);
    return "[" + text + "]";
  }
  if (entry.kind != Entry::Kind::string) return entry.text;
  for (const unsigned char c : entry.text)
    text += c < ' ' || c == '"' || c == '\\' ? fmt::format("\\u{:04x}", c) : std::string(1, char(c));
  return '"' + text + '"';
}

}  // namespace foster
