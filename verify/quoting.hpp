#pragma once

#include <string>

#include "lib/model/document.hpp"

namespace foster {

/// `word` as one argument of a POSIX shell, quoted only if it must be.
std::string shell_word(const std::string& word);

/// A line of CSV. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_line(const std::vector<std::string>& cells);

/// Text that Markdown shows as it is, on one line.
std::string markdown_text(const std::string& text);

/// The entry's value as one line of TOML. Throws InputError for a table.
std::string toml_text(const Entry& entry);

}  // namespace foster
