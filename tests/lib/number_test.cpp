#include <gmpxx.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>

#include "lib/base/random.hpp"
#include "lib/number/interval.hpp"
#include "lib/number/polynomial.hpp"
#include "lib/number/rational.hpp"

namespace foster {
namespace {

constexpr Int least_word = std::numeric_limits<Int>::min();
constexpr Int greatest_word = std::numeric_limits<Int>::max();

Rational parsed(std::string_view text) { return Rational::parse(text).value(); }

/// Of any length, and often at the edge of 32 or 64 bits.
Int random_word(Random& random) {
  constexpr std::array<Int, 9> edges{0, 1, -1, 2, 0x7fffffff, -0x80000000LL, Int(1) << 62, greatest_word, least_word};
  if (random() % 3 == 0) return edges[random() % edges.size()];
  const auto bits = Int(random());
  return bits >> (random() % 64);
}

struct Twin {
  Rational ours;
  mpq_class theirs;
};

Twin random_twin(Random& random) {
  const Int above = random_word(random);
  const Int below = random_word(random);
  if (below == 0 || random() % 3 == 0) return {above, mpq_class(above)};
  return {Rational(above) / below, mpq_class(above) / mpq_class(below)};
}

/// Equal values must also compare equal and hash alike, however they were made.
void expect_same(const Rational& ours, const mpq_class& theirs) {
  ASSERT_EQ(ours.to_string(), theirs.get_str());
  ASSERT_TRUE(ours == parsed(theirs.get_str())) << theirs.get_str();
  ASSERT_EQ(ours.hash(), parsed(theirs.get_str()).hash());
}

TEST(Rational, AgreesWithGmpOnRandomAndOverflowingOperands) {
  Random random(1);
  for (int trial = 0; trial < 5000 && !HasFailure(); ++trial) {
    const auto [a, x] = random_twin(random);
    const auto [b, y] = random_twin(random);
    SCOPED_TRACE(x.get_str() + " and " + y.get_str());
    expect_same(a + b, x + y);
    expect_same(a - b, x - y);
    expect_same(a * b, x * y);
    expect_same(a * b + a - a * b, x);
    expect_same(a.abs().pow(3), abs(x * x * x));
    if (y != 0) expect_same(a / b, x / y);
    EXPECT_EQ(a < b, x < y);
    EXPECT_EQ(a == b, x == y);
    EXPECT_EQ(a.is_integer(), x.get_den() == 1);
    EXPECT_NEAR(a.to_double(), x.get_d(), 1e-15 * std::abs(x.get_d()));
    mpz_class floor;
    mpz_fdiv_q(floor.get_mpz_t(), x.get_num_mpz_t(), x.get_den_mpz_t());
    expect_same(a.floor(), floor);
    expect_same(a.ceil(), x.get_den() == 1 ? floor : mpz_class(floor + 1));
  }
}

TEST(Rational, TheLeastWordIsOneNumberHoweverItIsMade) {
  const Rational computed = Rational(-greatest_word) - 1;
  EXPECT_TRUE(computed == Rational(least_word));
  EXPECT_EQ(computed.to_int(), least_word);
  EXPECT_EQ((-computed).to_string(), "9223372036854775808");
}

TEST(Rational, ReadsDecimalsExactlyAndRefusesOtherText) {
  EXPECT_EQ(parsed("-1.5e-3").to_string(), "-3/2000");
  EXPECT_EQ(parsed("+.250").to_string(), "1/4");
  EXPECT_EQ(parsed("010/4").to_string(), "5/2");
  EXPECT_EQ(parsed("1E20").to_string(), "100000000000000000000");
  EXPECT_EQ(Rational(0.1).to_string(), "3602879701896397/36028797018963968");
  for (const char* text : {"", "-", ".", "1e", "e1", "1.2.3", "1/0", "1/-2", "1,5", " 1", "nan", "1e99999"}) {
    EXPECT_FALSE(Rational::parse(text)) << text;
  }
}

TEST(Rational, ThrowsWhereThereIsNoValue) {
  EXPECT_THROW(Rational(1) / 0, ArithmeticError);
  EXPECT_THROW(Rational(0).pow(-1), ArithmeticError);
  EXPECT_THROW(Rational(3).pow(greatest_word), ArithmeticError);
  EXPECT_THROW(Rational{infinity}, ArithmeticError);
}

bool encloses(const Interval& interval, const Rational& exact) {
  return (interval.lower == -infinity || Rational(interval.lower) <= exact) &&
         (interval.upper == infinity || exact <= Rational(interval.upper));
}

TEST(Interval, EnclosesExactResultsThroughUnderflowAndOverflow) {
  Random random(2);
  const auto draw = [&random] {
    const Rational scale = Rational(2).pow(random() % 2 == 0 ? 0 : Int(random() % 2400) - 1200);
    return random_twin(random).ours * scale;
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const Rational a = draw();
    const Rational b = draw();
    const Interval x(a);
    const Interval y(b);
    ASSERT_TRUE(encloses(x, a)) << trial;
    ASSERT_TRUE(encloses(x + y, a + b)) << trial;
    ASSERT_TRUE(encloses(x - y, a - b)) << trial;
    ASSERT_TRUE(encloses(x * y, a * b)) << trial;
    ASSERT_TRUE(b.is_zero() || encloses(x / y, a / b)) << trial;
  }
}

TEST(Interval, IsTightAndKeepsAnExactZero) {
  const Interval product = Interval(-2, 3) * Interval(-5, 4);
  EXPECT_NEAR(product.lower, -15, 1e-13);
  EXPECT_NEAR(product.upper, 12, 1e-13);
  EXPECT_EQ((Interval(0.0) * Interval::everything()).magnitude(), 0);
  EXPECT_EQ((Interval(0.1) - Interval(0.1)).magnitude(), 0);
  EXPECT_EQ((Interval(1.0) / Interval(-1, 1)).lower, -infinity);
}

Polynomial random_polynomial(Random& random) {
  Polynomial sum;
  for (int term = 0; term < 5; ++term) {
    Polynomial product = Rational(Int(random() % 9) - 4) / 3;
    for (auto degree = random() % 4; degree > 0; --degree) product = product * Polynomial::variable(int(random() % 3));
    sum += product;
  }
  return sum;
}

TEST(Polynomial, ArithmeticCommutesWithEvaluation) {
  Random random(3);
  const std::array<Int, 3> point{7, -11, 1000};
  const auto value = [&](const Polynomial& p) { return p.at<Rational>(point); };
  for (int trial = 0; trial < 300; ++trial) {
    const Polynomial p = random_polynomial(random);
    const Polynomial q = random_polynomial(random);
    ASSERT_TRUE(value(p + q) == value(p) + value(q));
    ASSERT_TRUE(value(p * q) == value(p) * value(q));
    ASSERT_TRUE((p + q) * (p - q) == p * p - q * q);
    ASSERT_TRUE((p * q - q * p).is_zero());
  }
}

TEST(Polynomial, SubstitutionGivesBinomialCoefficientsUpToTheLargestDegree) {
  const Polynomial x = Polynomial::variable(Monomial::max_variables - 1);
  Polynomial power = Rational(1);
  for (int k = 0; k < Monomial::max_degree; ++k) power = power * x;
  const auto shifted = power.evaluate<Polynomial>([](int) { return Polynomial::variable(0) + Rational(1); });
  EXPECT_EQ(shifted.degree(), 8);
  EXPECT_EQ(shifted.coefficient(Monomial(0) * Monomial(0)).to_int(), 28);
  EXPECT_THROW(power * x, ArithmeticError);
}

}  // namespace
}  // namespace foster
