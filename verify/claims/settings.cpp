#include "verify/claims/settings.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "lib/model/document.hpp"
#include "verify/quoting.hpp"

namespace foster {
namespace {

double number(const Entry& entry) { return std::strtod(entry.as(Entry::Kind::number).text.c_str(), nullptr); }

double positive(const Entry& entry) {
  if (number(entry) <= 0) entry.place.fail("{} must be positive, not {}", entry.key, entry.text);
  return number(entry);
}

std::int64_t whole(const Entry& entry, std::int64_t least, std::int64_t most) {
  const double value = number(entry);
  if (value != std::floor(value) || value < double(least) || value > double(most))
    entry.place.fail("{} must be a whole number from {} to {}, not {}", entry.key, least, most, entry.text);
  return std::int64_t(value);
}

std::vector<std::string> learner_names(const Entry& entry) {
  const std::vector<std::string> known = ClaimSettings().learners;
  std::vector<std::string> names;
  for (const Entry& name : strings_of(entry)) {
    if (std::ranges::count(known, name.text) == 0)
      name.place.fail("unknown learner '{}'{}", name.text, suggest(name.text, known));
    names.push_back(name.text);
  }
  return names;
}

}  // namespace

void ClaimSettings::set(const Entry& entry) {
  constexpr std::int64_t huge = 1'000'000'000'000;
  const std::string& name = entry.key;
  if (name == "seconds") seconds = positive(entry);
  if (name == "radius") radius = whole(entry, 8, 1'000'000);
  if (name == "iterations") iterations = int(whole(entry, 16, 100'000'000));
  if (name == "threshold") threshold = positive(entry);
  if (name == "fallback") fallback = entry.as(Entry::Kind::string).text;
  if (name == "steps") steps = whole(entry, 1000, huge);
  if (name == "seed") seed = whole(entry, 0, huge);
  if (name == "seeds") seeds = int(whole(entry, 1, 1000));
  if (name == "learners") learners = learner_names(entry);
  given[name] = toml_text(entry);
}

std::vector<Entry> strings_of(const Entry& entry) {
  if (entry.kind == Entry::Kind::string) return {entry};
  if (entry.as(Entry::Kind::array).children.empty()) entry.place.fail("expected at least one name");
  for (const Entry& child : entry.children) child.as(Entry::Kind::string);
  return entry.children;
}

}  // namespace foster
