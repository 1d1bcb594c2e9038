#include "lib/number/read.hpp"

#include <cmath>

#include "lib/base/error.hpp"

namespace foster {

Rational read_number(const std::string& name, std::string text) {
  std::erase(text, '_');
  std::erase(text, ' ');
  const std::optional<Rational> value = Rational::parse(text);
  if (!value || !std::isfinite(value->to_double())) throw InputError("{} takes a number, not '{}'", name, text);
  return *value;
}

std::int64_t read_count(const std::string& name, const std::string& text, std::int64_t least, std::int64_t most) {
  const Rational value = read_number(name, text);
  if (!value.is_integer()) throw InputError("{} takes a whole number, not {}", name, text);
  if (value < least) throw InputError("{} must be at least {}, not {}", name, least, text);
  if (value > most) throw InputError("{} must be at most {}, not {}", name, most, text);
  return *value.to_int();
}

}  // namespace foster
