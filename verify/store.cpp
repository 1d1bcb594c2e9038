#include "verify/store.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "lib/base/files.hpp"
#include "lib/base/hash.hpp"
#include "lib/model/model.hpp"
#include "solvers/choice.hpp"

namespace foster {
namespace {

constexpr int format_version = 1;

}  // namespace

std::string identity_of(const Model& model) {
  return fmt::format("{}\n{}", model.source.text, fmt::join(model.settings, "\n"));
}

std::string identity_of_policy(const std::string& name) {
  std::error_code ignored;
  const std::string path = policy_path(name);
  return std::filesystem::is_regular_file(path, ignored) ? fmt::format("{} {:x}", name, Hash()(read_file(path))) : name;
}

std::filesystem::path Store::path(const std::string& description, const char* ending) const {
  return folder_.empty() ? folder_ : folder_ / fmt::format("{:016x}{}", Hash()(description), ending);
}

std::optional<std::string> Store::find(const std::string& description) const {
  if (folder_.empty() || !std::filesystem::exists(path(description, ".done"))) return std::nullopt;
  const auto file = nlohmann::json::from_cbor(read_file(path(description, ".done")), true, false);
  const bool fits = file.is_array() && file.size() == 3 && file[0] == format_version && file[1] == description;
  return fits && file[2].is_string() ? std::optional(file[2].get<std::string>()) : std::nullopt;
}

void Store::keep(const std::string& description, const std::string& result) const {
  if (folder_.empty()) return;
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json::array({format_version, description, result}), bytes);
  write_file(path(description, ".done"), bytes);
  std::error_code ignored;
  std::filesystem::remove(unfinished(description), ignored);
}

std::string Store::find_or_make(const std::string& description, const Budget& budget,
                                const std::function<std::string()>& make) const {
  if (folder_.empty()) return make();
  if (const std::optional<std::string> kept = find(description)) return *kept;
  prepare_folder(folder_);
  const FileLock lock(path(description, ".lock"), [&] { budget.check_time(); });
  std::optional<std::string> result = find(description);
  if (!result) keep(description, result.emplace(make()));
  std::error_code ignored;
  std::filesystem::remove(path(description, ".lock"), ignored);
  return *result;
}

}  // namespace foster
