#include "lib/model/syntax.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>

namespace foster {
namespace {

using Kind = Syntax::Kind;
using Symbols = std::initializer_list<std::string_view>;

constexpr int max_nesting = 100;
constexpr std::array<std::string_view, 4> keywords{"and", "or", "not", "in"};
constexpr std::array<std::string_view, 12> pairs{
    "<=", ">=", "==", "!=", "+=", "-=", "..", "**", "&&", "||", "*=", "/="};

/// Spaces and signs that come with a formula pasted from a document. They end a name, as their plain forms do.
constexpr std::array<std::string_view, 7> spaces{" ", "\t", "\r", "\n", "\u00a0", "\u2009", "\u202f"};
constexpr std::array<std::string_view, 9> typeset_signs{"−", "–", "×", "·", "÷", "≤", "≥", "≠", "²"};
constexpr std::array<std::string_view, 9> plain_signs{"-", "-", "*", "*", "/", "<=", ">=", "!=", "^2"};

/// The length of the one of `symbols` that starts `text`, or 0.
std::size_t leading(std::span<const std::string_view> symbols, std::string_view text) {
  const auto found = std::ranges::find_if(symbols, [text](auto symbol) { return text.starts_with(symbol); });
  return found == symbols.end() ? 0 : found->size();
}

bool is_digit(char c) { return '0' <= c && c <= '9'; }
/// Bytes past ASCII count as letters, so that a rate may be called λ.
bool is_letter(char c) { return ('a' <= (c | 0x20) && (c | 0x20) <= 'z') || c == '_' || (c & 0x80) != 0; }

/// The length of the token that starts `text`.
std::size_t token_length(std::string_view text) {
  const auto at = [&](std::size_t i) { return i < text.size() ? text[i] : '\0'; };
  std::size_t end = 0;
  const auto skip = [&](auto belongs) {
    while (belongs(at(end))) ++end;
  };
  if (is_digit(at(0)) || (at(0) == '.' && is_digit(at(1)))) {
    skip(is_digit);
    if (at(end) == '.' && at(end + 1) != '.') ++end;
    skip(is_digit);
    const std::size_t digits = end + (at(end + 1) == '-' || at(end + 1) == '+' ? 2 : 1);
    if ((at(end) == 'e' || at(end) == 'E') && is_digit(at(digits))) end = digits;
    skip(is_digit);
  } else if (const std::size_t sign = leading(typeset_signs, text); sign > 0) {
    end = sign;
  } else if (is_letter(at(0))) {
    skip([&](char c) {
      return (is_letter(c) || is_digit(c)) &&
             leading(spaces, text.substr(end)) + leading(typeset_signs, text.substr(end)) == 0;
    });
  } else {
    end = std::ranges::count(pairs, text.substr(0, 2)) > 0 ? 2 : std::min<std::size_t>(1, text.size());
  }
  return end;
}

/// What someone who typed an operator of another language probably meant.
std::string hint(std::string_view token) {
  for (std::size_t k = 0; k < typeset_signs.size(); ++k) {
    if (token == typeset_signs[k]) return fmt::format("; write {}", plain_signs[k]);
  }
  if (token == "**") return "; a power is written with ^";
  if (token == "&&" || token == "&") return "; write 'and'";
  if (token == "||" || token == "|") return "; write 'or', or abs(...)";
  if (token == "!") return "; write 'not'";
  if (token == "%") return "; write mod(a, b)";
  if (token == "=") return "; a comparison is written ==";
  if (token == "?") return "; write if(condition, a, b)";
  return "";
}

/// Recursive descent, with Python's precedence.
class Parser {
 public:
  Parser(std::string_view text, Place place) : text_(text), start_(std::move(place)) { advance(); }

  Syntax expression() {
    return nested([this] { return chain({"or"}, &Parser::conjunction); });
  }

  Syntax range() {
    Syntax result = name(Kind::range);
    expect("in");
    result.children.push_back(sum());
    expect("..");
    result.children.push_back(sum());
    return result;
  }

  Syntax assignment(Symbols operators, std::string_view wanted) {
    Syntax target = postfix();
    if (!at(operators)) unexpected(wanted);
    Syntax result = take(Kind::assign);
    result.children.push_back(std::move(target));
    result.children.push_back(expression());
    return result;
  }

  bool accept(std::string_view symbol) {
    if (token_ != symbol) return false;
    advance();
    return true;
  }
  bool done() const { return token_.empty(); }
  void finish(std::string_view wanted) const {
    if (!done()) unexpected(wanted);
  }

 private:
  void advance() {
    position_ += token_.size();
    while (const std::size_t space = leading(spaces, text_.substr(position_))) position_ += space;
    token_ = text_.substr(position_, token_length(text_.substr(position_)));
  }
  Place here() const { return start_ + position_; }
  bool at(Symbols symbols) const { return std::ranges::count(symbols, token_) > 0; }
  Syntax take(Kind kind) {
    Syntax result{kind, std::string(token_), here()};
    advance();
    return result;
  }
  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (done()) here().fail("expected {}, but the expression ends", wanted);
    here().fail("expected {}, not '{}'{}", wanted, token_, hint(token_));
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) unexpected(fmt::format("'{}'", symbol));
  }
  Syntax name(Kind kind) {
    if (!is_valid_name(token_)) unexpected("a name");
    return take(kind);
  }

  template <class Parse>
  Syntax nested(Parse parse) {
    if (++depth_ > max_nesting) here().fail("an expression may nest {} deep at most", max_nesting);
    Syntax result = parse();
    --depth_;
    return result;
  }
  Syntax with_operand(Kind kind, Syntax (Parser::*operand)()) {
    Syntax result = take(kind);
    result.children.push_back(nested([&] { return (this->*operand)(); }));
    return result;
  }
  Syntax chain(Symbols operators, Syntax (Parser::*operand)()) { return chain(operators, operand, operand); }
  Syntax chain(Symbols operators, Syntax (Parser::*left)(), Syntax (Parser::*right)()) {
    Syntax first = (this->*left)();
    if (!at(operators)) return first;
    Syntax result{Kind::chain, "", first.place};
    result.children.push_back(std::move(first));
    while (at(operators)) result.children.push_back(with_operand(Kind::infix, right));
    return result;
  }

  Syntax conjunction() { return chain({"and"}, &Parser::negation); }
  Syntax negation() { return at({"not"}) ? with_operand(Kind::prefix, &Parser::negation) : comparison(); }
  Syntax comparison() { return chain({"<", "<=", ">", ">=", "==", "!="}, &Parser::sum); }
  Syntax sum() { return chain({"+", "-"}, &Parser::product); }
  Syntax product() { return chain({"*", "/"}, &Parser::signed_power); }
  Syntax signed_power() {
    if (at({"-", "+"})) return with_operand(Kind::prefix, &Parser::signed_power);
    return chain({"^"}, &Parser::postfix, &Parser::signed_power);
  }

  Syntax postfix() {
    Syntax base = primary();
    if (!at({"["})) return base;
    Syntax result{Kind::index, base.text, base.place};
    result.children.push_back(std::move(base));
    while (accept("[")) {
      result.children.push_back(expression());
      if (at({","})) here().fail("write each index in its own brackets, as in q[i][j]");
      expect("]");
    }
    return result;
  }

  Syntax primary() {
    if (accept("(")) {
      Syntax inner = expression();
      expect(")");
      return inner;
    }
    if (at({"["})) return arguments(take(Kind::array), "]");
    if (!done() && (is_digit(token_[0]) || (token_.size() > 1 && token_[0] == '.' && is_digit(token_[1])))) {
      return take(Kind::number);
    }
    if (!is_valid_name(token_)) unexpected("a number, a name or '('");
    Syntax result = take(Kind::name);
    if (!accept("(")) return result;
    result.kind = Kind::call;
    return arguments(std::move(result), ")");
  }

  Syntax arguments(Syntax list, std::string_view closer) {
    do {
      Parser ahead = *this;
      ahead.advance();
      list.children.push_back(ahead.at({"in"}) ? nested([this] { return range(); }) : expression());
    } while (accept(","));
    expect(closer);
    return list;
  }

  std::string_view text_;
  Place start_;
  std::size_t position_ = 0;
  std::string_view token_;
  int depth_ = 0;
};

}  // namespace

bool is_valid_name(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && leading(typeset_signs, text) == 0 &&
         token_length(text) == text.size() && std::ranges::count(keywords, text) == 0;
}

Syntax parse_expression(std::string_view text, const Place& place) {
  Parser parser(text, place);
  Syntax result = parser.expression();
  parser.finish("an operator");
  return result;
}

std::vector<Syntax> parse_ranges(std::string_view text, const Place& place) {
  Parser parser(text, place);
  std::vector<Syntax> ranges;
  do ranges.push_back(parser.range());
  while (parser.accept(","));
  parser.finish("',' and another range");
  return ranges;
}

std::vector<Syntax> parse_assignments(std::string_view text, const Place& place) {
  Parser parser(text, place);
  std::vector<Syntax> assignments;
  while (!parser.done()) {
    assignments.push_back(parser.assignment({"=", "+=", "-="}, "=, += or -="));
    if (!parser.accept(";")) parser.finish("';' between updates");
  }
  return assignments;
}

Syntax parse_draw(std::string_view text, const Place& place) {
  Parser parser(text, place);
  Syntax result = parser.assignment({"~"}, "'~' and a law, as in \"d ~ poisson(2)\"");
  parser.finish("the end of the draw");
  return result;
}

}  // namespace foster
