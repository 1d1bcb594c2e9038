#pragma once

#include <cstdint>
#include <string>

// Numbers for people to read, the same in every locale. Very large and very small ones are in scientific notation.

#include "lib/base/estimate.hpp"

namespace foster {

/// `value` rounded to the last decimal place that the absolute `error` does not exceed, and to at most 10 significant
/// digits: (19.31042, 0.0003) gives "19.310". With no error, trailing zeros are dropped.
/// A value of 1 or more keeps its leading digit however large the error, since "0" would misstate its size.
std::string format_known(double value, double error);

/// "19.3101 to 19.3107": rounded outward, with enough digits to tell the bounds apart. Equal bounds give one number.
std::string format_bounds(double lower, double upper);

/// Six digits, or fewer if they are exact, rounded so that a lower or an upper bound stays one.
std::string format_down(double value);
std::string format_up(double value);

/// "19.3101 to 19.3107", or "at least 3.2".
std::string proved_text(const Estimate& bounds);

/// "226,981".
std::string format_count(std::int64_t count);

}  // namespace foster
