#include "lib/base/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace foster {
namespace {

constexpr int most_known_digits = 10;
constexpr int least_bound_digits = 3;
// The powers of ten that are written without an exponent.
constexpr int least_plain_place = -5;
constexpr int greatest_plain_place = 9;

enum class Rounding : std::uint8_t { nearest, down, up };

/// digits * 10^place. Rounding is done on this form because scaling a double by a power of ten is not exact.
struct Decimal {
  std::int64_t digits = 0;
  int place = 0;

  std::string digit_text() const { return std::to_string(std::abs(digits)); }
  int leading_place() const { return place + int(digit_text().size()) - 1; }
};

Decimal without_trailing_zeros(Decimal number) {
  if (number.digits == 0) return {};
  for (; number.digits % 10 == 0; ++number.place) number.digits /= 10;
  return number;
}

/// The shortest decimal that reads back as the finite `value`.
Decimal to_decimal(double value) {
  std::string text = fmt::format("{}", value);
  const std::size_t exponent = std::min(text.find('e'), text.size());
  int place = exponent < text.size() ? std::stoi(text.substr(exponent + 1)) : 0;
  if (const std::size_t point = text.find('.'); point != std::string::npos) {
    place -= int(exponent - point - 1);
    text.erase(point, 1);
  }
  return without_trailing_zeros({std::stoll(text), place});
}

Decimal round_to(Decimal number, int place, Rounding rounding) {
  for (; number.place > place; --number.place) number.digits *= 10;
  const int sign = number.digits < 0 ? -1 : 1;
  bool inexact = false;
  bool half_or_more = false;
  for (; number.place < place; ++number.place) {
    inexact = inexact || number.digits % 10 != 0;
    half_or_more = std::abs(number.digits % 10) >= 5;
    number.digits /= 10;
  }
  const Rounding away_from_zero = sign < 0 ? Rounding::down : Rounding::up;
  if (rounding == Rounding::nearest ? half_or_more : inexact && rounding == away_from_zero) number.digits += sign;
  return number;
}

std::string to_text(Decimal number) {
  const int leading = number.leading_place();
  const bool plain = leading >= least_plain_place && leading <= greatest_plain_place;
  if (number.digits == 0 && (!plain || number.place > 0)) return "0";
  const int exponent = plain ? 0 : leading;
  const int decimals = exponent - number.place;
  std::string text = fmt::format("{:0>{}}", number.digit_text(), std::max(decimals, 0) + 1);
  if (decimals > 0) {
    text.insert(text.size() - decimals, ".");
  } else {
    text.append(-decimals, '0');
  }
  return (number.digits < 0 ? "-" : "") + text + (plain ? "" : fmt::format("e{}", exponent));
}

std::string non_finite_text(double value) { return std::isnan(value) ? "nan" : fmt::format("{}", value); }

/// The least p with error <= 10^p.
int last_known_place(double error) {
  if (!std::isfinite(error)) return std::numeric_limits<int>::max();
  const Decimal size = to_decimal(std::abs(error));
  return size.leading_place() + (size.digits == 1 ? 0 : 1);
}

/// A bound near zero keeps its leading digit, so that the reader sees whether the interval holds zero.
std::string format_bound(double bound, int place, Rounding rounding) {
  if (!std::isfinite(bound)) return non_finite_text(bound);
  const Decimal number = to_decimal(bound);
  return to_text(round_to(number, std::min(place, number.leading_place()), rounding));
}

std::string format_directed(double value, Rounding rounding) {
  if (!std::isfinite(value)) return non_finite_text(value);
  const Decimal number = to_decimal(value);
  return to_text(without_trailing_zeros(round_to(number, number.leading_place() - 5, rounding)));
}

}  // namespace

std::string format_down(double value) { return format_directed(value, Rounding::down); }

std::string format_up(double value) { return format_directed(value, Rounding::up); }

std::string format_known(double value, double error) {
  if (!std::isfinite(value)) return non_finite_text(value);
  const Decimal number = to_decimal(value);
  const int finest = number.leading_place() - most_known_digits + 1;
  if (error == 0) return to_text(without_trailing_zeros(round_to(number, finest, Rounding::nearest)));
  const int place = std::clamp(last_known_place(error), finest, std::max(number.leading_place(), 0));
  const Decimal rounded = round_to(number, place, Rounding::nearest);
  // A carry, as from 9.99 to 10.00, adds a digit.
  return to_text(
      round_to(rounded, std::max(place, rounded.leading_place() - most_known_digits + 1), Rounding::nearest));
}

std::string format_bounds(double lower, double upper) {
  if (lower == upper) return std::isfinite(lower) ? to_text(to_decimal(lower)) : non_finite_text(lower);
  const auto finite_size = [](double bound) { return std::isfinite(bound) ? std::abs(bound) : 0; };
  int place = to_decimal(std::max(finite_size(lower), finite_size(upper))).leading_place() - least_bound_digits + 1;
  if (std::isfinite(upper - lower)) place = std::min(place, to_decimal(upper - lower).leading_place());
  return format_bound(lower, place, Rounding::down) + " to " + format_bound(upper, place, Rounding::up);
}

std::string proved_text(const Estimate& bounds) {
  if (bounds.lower && bounds.upper) return format_bounds(*bounds.lower, *bounds.upper);
  return bounds.lower   ? "at least " + format_down(*bounds.lower)
         : bounds.upper ? "at most " + format_up(*bounds.upper)
                        : "unknown";
}

std::string format_count(std::int64_t count) {
  std::string text = std::to_string(count);
  const int first_digit = count < 0 ? 1 : 0;
  for (int at = int(text.size()) - 3; at > first_digit; at -= 3) text.insert(at, ",");
  return text;
}

}  // namespace foster
