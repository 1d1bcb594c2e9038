#pragma once

#include <string>

#include "lib/model/document.hpp"

namespace foster {

/// `word` as one argument of a POSIX shell, quoted only if it must be.
std::string shell_word(const std::string& word);

/// The entry's value as one line of TOML. Throws InputError for a table.
std::string toml_text(const Entry& entry);

}  // namespace foster
