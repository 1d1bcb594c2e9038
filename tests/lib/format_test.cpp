#include "lib/base/format.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <locale>

#include "lib/base/random.hpp"

namespace foster {
namespace {

TEST(FormatKnown, StopsAtThePlaceThatTheErrorDoesNotExceed) {
  EXPECT_EQ(format_known(19.31042, 3e-4), "19.310");
  EXPECT_EQ(format_known(19.31042, 1e-4), "19.3104");
  EXPECT_EQ(format_known(-19.36, 0.05), "-19.4");
  EXPECT_EQ(format_known(9.9996, 1e-3), "10.000");
  EXPECT_EQ(format_known(234567, 400), "235000");
}

TEST(FormatKnown, GivesAtMostTenDigits) {
  EXPECT_EQ(format_known(1.0 / 3, 1e-15), "0.3333333333");
  EXPECT_EQ(format_known(9.99999999999, 1e-15), "10.00000000");
  EXPECT_EQ(format_known(0.1 + 0.2, 0), "0.3");
}

TEST(FormatKnown, IsScientificAtTheExtremes) {
  EXPECT_EQ(format_known(1.23456e15, 1e12), "1.235e15");
  EXPECT_EQ(format_known(-1.23456e-9, 1e-11), "-1.23e-9");
  EXPECT_EQ(format_known(std::numeric_limits<double>::max(), 0), "1.797693135e308");
}

TEST(FormatKnown, HasNoNegativeZero) {
  EXPECT_EQ(format_known(-0.0, 0), "0");
  EXPECT_EQ(format_known(-0.0004, 0.01), "0.00");
  EXPECT_EQ(format_known(-1e-17, 1e-12), "0");
}

TEST(FormatKnown, KeepsTheSizeOfAValueThatItsErrorSwamps) {
  EXPECT_EQ(format_known(19.3, 400), "20");
  EXPECT_EQ(format_known(19.3, infinity), "20");
}

TEST(FormatKnown, NamesWhatIsNotFinite) {
  EXPECT_EQ(format_known(-infinity, 1), "-inf");
  EXPECT_EQ(format_known(-std::nan(""), 1), "nan");
}

TEST(FormatBounds, RoundsOutward) {
  EXPECT_EQ(format_bounds(19.31019, 19.31061), "19.3101 to 19.3107");
  EXPECT_EQ(format_bounds(-19.31061, -19.31019), "-19.3107 to -19.3101");
  EXPECT_EQ(format_bounds(19.37, 35.21), "19.3 to 35.3");
  EXPECT_EQ(format_bounds(0.1, 0.3), "0.100 to 0.300");
}

TEST(FormatBounds, ShowsWhichSideOfZeroABoundIsOn) {
  EXPECT_EQ(format_bounds(0.0023, 500), "0.002 to 500");
  EXPECT_EQ(format_bounds(-5, -0.0), "-5.00 to 0.00");
}

TEST(FormatBounds, HandlesEqualAdjacentAndInfiniteBounds) {
  EXPECT_EQ(format_bounds(2.5, 2.5), "2.5");
  EXPECT_EQ(format_bounds(1, std::nextafter(1.0, 2.0)), "1.0000000000000000 to 1.0000000000000002");
  EXPECT_EQ(format_bounds(19.37, infinity), "19.3 to inf");
}

TEST(FormatBounds, EnclosesTheIntervalClosely) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double lower = (random.uniform() - 0.5) * std::pow(10, 60 * random.uniform() - 30);
    const double upper = lower + std::abs(lower) * std::pow(10, 18 * random.uniform() - 14);
    const std::string text = format_bounds(lower, upper);
    const double shown_lower = std::stod(text);
    const double shown_upper = std::stod(text.substr(text.rfind(' ')));
    ASSERT_LE(shown_lower, lower) << text;
    ASSERT_GE(shown_upper, upper) << text;
    ASSERT_LE(shown_upper - shown_lower, 3.1 * (upper - lower)) << text;
  }
}

TEST(FormatBound, StaysABoundAndKeepsExactDigits) {
  EXPECT_EQ(format_down(0.0199999999999), "0.0199999");
  EXPECT_EQ(format_up(0.5930000000001), "0.593001");
  EXPECT_EQ(format_down(-1.0 / 3), "-0.333334");
  EXPECT_EQ(format_up(0.02), "0.02");
}

TEST(FormatCount, GroupsThousands) {
  EXPECT_EQ(format_count(0), "0");
  EXPECT_EQ(format_count(-999), "-999");
  EXPECT_EQ(format_count(226981), "226,981");
  EXPECT_EQ(format_count(std::numeric_limits<std::int64_t>::min()), "-9,223,372,036,854,775,808");
}

TEST(Format, IgnoresTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  EXPECT_EQ(format_known(1234.56, 0.1), "1234.6");
  EXPECT_EQ(format_count(1234), "1,234");
  std::locale::global(before);
}

}  // namespace
}  // namespace foster
