#pragma once

#include <gmpxx.h>

#include "lib/number/rational.hpp"

namespace foster {

/// A Rational as GMP holds it.
struct Rational::Big {
  mpq_class value;
};

}  // namespace foster
