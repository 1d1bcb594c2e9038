#include "lib/base/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace foster {
namespace {

/// Levenshtein distance, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) return "";
  const auto nearest = std::ranges::min_element(known, {}, [&](const auto& k) { return edit_distance(name, k); });
  if (2 * edit_distance(name, *nearest) <= std::max(name.size(), nearest->size())) {
    return fmt::format("; did you mean '{}'?", *nearest);
  }
  return fmt::format("; the choices are {}", fmt::join(known, ", "));
}

}  // namespace foster
