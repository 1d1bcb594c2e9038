#include "lib/base/json.hpp"

#include <cmath>

namespace foster {

nlohmann::json parse_json(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool in_string = false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text[k] == '"') in_string = !in_string;
    if (!in_string) depth += int(text[k] == '[' || text[k] == '{') - int(text[k] == ']' || text[k] == '}');
    if (text[k] == '\\') ++k;
    if (depth > deepest) throw InputError("JSON may nest {} deep at most", deepest);
  }
  return nlohmann::json::parse(text);
}

std::string_view cause_of(const nlohmann::json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find("] ") + 2);
}

void require_integers(nlohmann::json& value, const std::set<std::string>& fields, const std::string& field) {
  if (value.is_number() && !field.empty()) {
    const auto number = value.get<double>();
    if (number != std::floor(number) || std::abs(number) > 0x1p62)
      throw InputError("'{}' holds whole numbers, not {}", field, number);
    if (value.is_number_float()) value = std::int64_t(number);
  }
  for (auto item = value.begin(); value.is_structured() && item != value.end(); ++item)
    require_integers(*item, fields, value.is_object() && fields.contains(item.key()) ? item.key() : field);
}

}  // namespace foster
