#include "lib/model/source.hpp"

#include <algorithm>

namespace foster {
namespace {

constexpr std::size_t longest_quoted_line = 200;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

}  // namespace

Place Place::at(std::shared_ptr<const Source> source, std::size_t line, std::size_t column) {
  const std::string& text = source->text;
  std::size_t offset = 0;
  for (; line > 1 && offset < text.size(); --line) offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  for (; column > 1 && offset < text.size(); --column) {
    for (++offset; offset < text.size() && !starts_character(text[offset]);) ++offset;
  }
  return {std::move(source), offset};
}

InputError Place::error(std::string_view cause) const {
  const std::string_view text = source->text;
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  const auto line = std::ranges::count(before, '\n') + 1;
  const auto column = std::ranges::count_if(before.substr(line_start), starts_character) + 1;
  std::string message = fmt::format("{}:{}:{}: {}", source->name, line, column, cause);

  std::string quoted(text.substr(line_start, text.find_first_of("\r\n", line_start) - line_start));
  std::ranges::replace_if(
      quoted, [](unsigned char byte) { return byte < ' '; }, ' ');
  if (!quoted.empty() && quoted.size() <= longest_quoted_line) {
    message += fmt::format("\n  {}\n  {:>{}}", quoted, '^', column);
  }
  return InputError("{}", message);
}

}  // namespace foster
