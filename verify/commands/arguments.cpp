#include "verify/commands/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "lib/model/load.hpp"

namespace foster::commands {
namespace {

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

double read_bytes(const std::string& text) {
  const std::size_t unit = text.find_first_of("KMGTkmgt");
  const std::string suffix = unit == std::string::npos ? "" : text.substr(unit + 1);
  double bytes = read_number("--max-memory", text.substr(0, unit)).to_double();
  if (unit != std::string::npos)
    bytes *= std::pow(1024.0, double(std::string_view("KMGTkmgt").find(text[unit]) % 4 + 1));
  if (bytes < 1e6 || (!suffix.empty() && suffix != "B" && suffix != "b" && suffix != "iB")) {
    throw InputError("--max-memory takes a size of 1M or more, such as 500M or 4G, not '{}'", text);
  }
  return bytes;
}

/// A path to the folder of an earlier --out stands for the policy in it. A bare word stays the name of a rule.
std::string policy_name(const std::string& text) {
  std::error_code ignored;
  const bool is_folder = text.find('/') != std::string::npos && std::filesystem::is_directory(text, ignored);
  return is_folder ? (std::filesystem::path(text) / "policy.json").string() : text;
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& absent) const {
  return has(name) ? options.at(name).back() : absent;
}

std::optional<double> Arguments::number(const std::string& name) const {
  return has(name) ? std::optional(read_number(name, text(name)).to_double()) : std::nullopt;
}

std::optional<double> Arguments::positive(const std::string& name) const {
  const std::optional<double> value = number(name);
  if (value && *value <= 0) throw InputError("{} must be positive, not {}", name, text(name));
  return value;
}

std::optional<std::int64_t> Arguments::count(const std::string& name, std::int64_t least, std::int64_t most) const {
  return has(name) ? std::optional(read_count(name, text(name), least, most)) : std::nullopt;
}

std::vector<std::int64_t> Arguments::counts(const std::string& name) const {
  std::vector<std::int64_t> values;
  std::istringstream list(text(name));
  for (std::string item; std::getline(list, item, ',');) values.push_back(read_count(name, item, 0, 1LL << 53));
  return values;
}

int Arguments::choice(const std::string& name, const std::vector<std::string>& names, std::optional<int> absent) const {
  if (!has(name) && !absent) throw InputError("{} needs {}: one of {}", command, name, fmt::join(names, ", "));
  if (!has(name)) return *absent;
  const auto found = std::ranges::find(names, text(name));
  if (found == names.end()) throw InputError("unknown {} '{}'{}", name, text(name), suggest(text(name), names));
  return int(found - names.begin());
}

const Model& Arguments::model() const {
  if (!loaded) loaded = std::make_shared<const Model>(load_model(subject, all("--set")));
  return *loaded;
}

PolicyChoice Arguments::policy(const std::string& option, const std::string& absent) const {
  if (has("--fallback") && !has("--threshold")) throw InputError("--fallback needs --threshold");
  return {policy_name(text(option, absent)), positive("--threshold"), policy_name(text("--fallback", "maxweight")),
          given_policy};
}

Budget Arguments::budget(double default_seconds) const {
  Budget budget{.max_seconds = positive("--max-seconds").value_or(default_seconds), .on_progress = on_progress};
  if (has("--max-memory")) budget.max_bytes = read_bytes(text("--max-memory"));
  budget.watch_memory();
  budget.max_bytes *= memory_share;
  return budget;
}

}  // namespace foster::commands
