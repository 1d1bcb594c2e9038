#include "verify/quoting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "lib/number/rational.hpp"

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

std::string csv_line(const std::vector<std::string>& cells) {
  std::vector<std::string> quoted;
  for (std::string cell : cells) {
    if (cell.find_first_of("=+-@\t\r") == 0 && !Rational::parse(cell)) cell.insert(0, "'");
    const bool is_plain = cell.find_first_of(",;\"\r\n") == std::string::npos;
    quoted.push_back(is_plain ? cell : '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"');
  }
  return fmt::format("{}\n", fmt::join(quoted, ","));
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const unsigned char c : text) {
    const bool starts_block = escaped.empty() && std::ispunct(c) != 0;
    if (starts_block || std::string_view("\\`*_[]<>|#&~$@").find(char(c)) != std::string_view::npos) escaped += '\\';
    if (c > ' ' || !escaped.empty()) escaped += c < ' ' ? ' ' : char(c);
  }
  return escaped;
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
