#include "verify/commands/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "lib/model/load.hpp"
#include "lib/number/read.hpp"

namespace foster::commands {
namespace {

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

}  // namespace

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& absent) const {
  return has(name) ? options.at(name).back() : absent;
}

std::optional<double> Arguments::positive(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const double value = read_number(name, text(name)).to_double();
  if (value <= 0) throw InputError("{} must be positive, not {}", name, text(name));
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
  return {text(option, absent), positive("--threshold"), text("--fallback", "maxweight"), given_policy};
}

Budget Arguments::budget(double default_seconds) const {
  Budget budget{.max_seconds = positive("--max-seconds").value_or(default_seconds), .on_progress = on_progress};
  if (has("--max-memory")) budget.max_bytes = read_bytes(text("--max-memory"));
  budget.watch_memory();
  budget.max_bytes *= memory_share;
  return budget;
}

}  // namespace foster::commands
