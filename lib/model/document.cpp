#include "lib/model/document.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/model/limits.hpp"
#include "lib/number/rational.hpp"

namespace foster {
namespace {

std::string_view kind_name(Entry::Kind kind) {
  constexpr std::array names{"a number", "a string", "true or false", "an array", "a table"};
  return names[std::size_t(kind)];
}

/// The parser limits brackets, but recurses without limit on a key like a.b.c. So this counts, on each line, the dots
/// that only the characters of a key part from the dot before. A list of decimals, or a sum, has none.
void limit_dots(const std::shared_ptr<const Source>& source) {
  const std::string& text = source->text;
  std::size_t chained = 0;
  std::size_t last = std::string::npos;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text[k] == '\n') chained = 0;
    if (text[k] != '.') continue;
    const std::string_view between = std::string_view(text).substr(last + 1, k - last - 1);
    const bool is_quoted = between.find_first_of("\"'") != std::string_view::npos;
    chained += std::size_t(is_quoted || between.find_first_of(",=+*/()") == std::string_view::npos);
    if (chained > limits::chain) Place{source, k}.fail("a key may have {} parts at most", limits::chain);
    last = k;
  }
}

class Converter {
 public:
  explicit Converter(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  Place place(const toml::source_region& region) const {
    return Place::at(source_, region.begin.line, region.begin.column);
  }

  Entry convert(const toml::node& node) const {
    Entry entry{.place = place(node.source())};
    const std::string_view written = std::string_view(source_->text).substr(entry.place.offset);
    if (const auto* table = node.as_table()) {
      for (const auto& [key, value] : *table) {
        Entry& child = entry.children.emplace_back(convert(value));
        child.key = key.str();
        child.key_place = place(key.source());
      }
      std::ranges::sort(entry.children, {}, [](const Entry& child) { return child.key_place.offset; });
    } else if (const auto* array = node.as_array()) {
      entry.kind = Entry::Kind::array;
      for (const toml::node& element : *array) entry.children.push_back(convert(element));
    } else if (const auto* string = node.as_string()) {
      entry.kind = Entry::Kind::string;
      entry.text = string->get();
      entry.place.offset += opening_quote_length(written);
    } else if (const auto* boolean = node.as_boolean()) {
      entry.kind = Entry::Kind::boolean;
      entry.text = boolean->get() ? "true" : "false";
    } else if (const auto* integer = node.as_integer()) {
      entry.kind = Entry::Kind::number;
      entry.text = std::to_string(integer->get());
    } else if (const auto* decimal = node.as_floating_point(); decimal != nullptr && std::isfinite(decimal->get())) {
      entry.kind = Entry::Kind::number;
      entry.text = written.substr(0, written.find_first_not_of("0123456789+-._eE"));
      std::erase(entry.text, '_');
    } else {
      entry.place.fail("expected a finite number, a string, an array or a table");
    }
    return entry;
  }

 private:
  /// A multi-line string drops the line break after its opening quotes.
  static std::size_t opening_quote_length(std::string_view written) {
    if (!written.starts_with(R"(""")") && !written.starts_with("'''")) return 1;
    return written.substr(3).starts_with("\r\n") ? 5 : written.substr(3).starts_with('\n') ? 4 : 3;
  }

  std::shared_ptr<const Source> source_;
};

}  // namespace

const Entry& Entry::as(Entry::Kind wanted) const {
  if (kind != wanted) place.fail("expected {}, not {}", kind_name(wanted), kind_name(kind));
  return *this;
}

void Entry::allow_keys(std::initializer_list<std::string> keys) const {
  for (const Entry& child : as(Entry::Kind::table).children) {
    if (std::ranges::count(keys, child.key) == 0) {
      child.key_place.fail("unknown key '{}'{}", child.key, suggest(child.key, {keys.begin(), keys.size()}));
    }
  }
}

void Entry::require_known_version(std::string_view files) const {
  const Entry* version = find("version");
  if (version != nullptr && Rational::parse(version->as(Entry::Kind::number).text) != Rational(1))
    version->place.fail("this foster reads {} of version 1, not {}", files, version->text);
}

const Entry* Entry::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Entry::key);
  return found == children.end() ? nullptr : &*found;
}

const Entry& Entry::require(std::string_view name, std::string_view help) const {
  const Entry* found = find(name);
  if (found == nullptr) place.fail("the key '{}' is missing: {}", name, help);
  return *found;
}

Entry parse_document(Source source) {
  if (source.text.size() > limits::file_bytes) {
    throw InputError("{}: a file may hold {} bytes at most", source.name, limits::file_bytes);
  }
  // The parser counts columns from after a byte-order mark.
  if (source.text.starts_with("\xEF\xBB\xBF")) source.text.erase(0, 3);
  const auto shared = std::make_shared<const Source>(std::move(source));
  limit_dots(shared);
  const Converter converter(shared);
  try {
    return converter.convert(toml::parse(shared->text));
  } catch (const toml::parse_error& error) {
    throw converter.place(error.source()).error(error.description());
  }
}

}  // namespace foster
