#pragma once

#include <string>

#include "lib/number/rational.hpp"

namespace foster {

/// The value of an option as a user types it: "0.5", "1/2", "5e6" or "1_000". Each throws InputError, with its name.
Rational read_number(const std::string& name, std::string text);
std::int64_t read_count(const std::string& name, const std::string& text, std::int64_t least, std::int64_t most);

}  // namespace foster
