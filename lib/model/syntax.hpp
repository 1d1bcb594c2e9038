#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/model/source.hpp"

namespace foster {

/// The parse tree of an expression, before any name has a meaning.
struct Syntax {
  enum class Kind : std::uint8_t {
    number,  // text
    name,    // text
    array,   // [children...]
    index,   // children[0][children[1]][children[2]]...
    call,    // text(children...), where leading children may be ranges
    range,   // text in children[0]..children[1]
    prefix,  // text children[0]
    chain,   // children[0] op children[1] op ..., of one precedence; each later child is an infix
    infix,   // text children[0], within a chain
    assign,  // children[0] text children[1]
  };
  Kind kind = Kind::number;
  std::string text;
  Place place;
  std::vector<Syntax> children;
};

/// Each parser reads the whole of `text`, which starts at `place`, and throws InputError at a mistake.
Syntax parse_expression(std::string_view text, const Place& place);
/// "i in 1..n, j in 1..m"
std::vector<Syntax> parse_ranges(std::string_view text, const Place& place);
/// "x -= 1; y = 0"
std::vector<Syntax> parse_assignments(std::string_view text, const Place& place);
/// "d ~ poisson(2)", as an assignment.
Syntax parse_draw(std::string_view text, const Place& place);

/// Whether an expression could refer to `text` as a name.
bool is_valid_name(std::string_view text);

}  // namespace foster
