#include "verify/output_folder.hpp"

#include <algorithm>

#include "lib/base/files.hpp"
#include "lib/base/hash.hpp"
#include "lib/base/json.hpp"

namespace foster {
namespace {

constexpr const char* record_name = ".foster-files";
constexpr int record_version = 1;
constexpr std::size_t any_size = -1;

}  // namespace

OutputFolder::OutputFolder(std::filesystem::path path, std::span<const std::string> names) : path_(std::move(path)) {
  prepare_folder(path_);
  const FileLock lock(path_);
  const Hashes hashes = read_hashes();
  for (const std::string& name : names) require_free(name, hashes);
}

OutputFolder::Hashes OutputFolder::read_hashes() const try {
  if (!std::filesystem::exists(path_ / record_name)) return {};
  const nlohmann::json record = parse_json(read_file(path_ / record_name));
  if (record.at("version") != record_version) throw InputError("{} was written by a newer foster", path_.string());
  return record.at("files");
} catch (const nlohmann::json::exception&) {
  throw InputError("{} is damaged; remove it, or choose another folder", (path_ / record_name).string());
}

void OutputFolder::write_hashes(const Hashes& hashes) const {
  write_file(path_ / record_name, nlohmann::json{{"version", record_version}, {"files", hashes}}.dump() + "\n");
}

bool OutputFolder::is_own(const std::string& name, const Hashes& hashes) const {
  return hashes.contains(name) && std::filesystem::is_regular_file(std::filesystem::symlink_status(path_ / name)) &&
         std::ranges::count(hashes.at(name), Hash()(read_file(path_ / name, any_size))) > 0;
}

void OutputFolder::require_free(const std::string& name, const Hashes& hashes) const {
  if (!std::filesystem::exists(std::filesystem::symlink_status(path_ / name)) || is_own(name, hashes)) return;
  throw InputError("{} {}, so it will not replace it; move it, or choose another --out", (path_ / name).string(),
                   hashes.contains(name) ? "has changed since foster wrote it" : "was not written by foster");
}

void OutputFolder::write(const std::string& name, std::string_view text) const {
  const FileLock lock(path_);
  Hashes hashes = read_hashes();
  require_free(name, hashes);
  // Both are on record while the file changes, so that a kill in between leaves it foster's own.
  hashes[name].push_back(Hash()(text));
  write_hashes(hashes);
  write_file(path_ / name, text);
  if (hashes[name].size() == 1) return;
  hashes[name] = {hashes[name].back()};
  write_hashes(hashes);
}

std::vector<std::string> OutputFolder::files() const {
  std::vector<std::string> names;
  for (const auto& [name, hashes] : read_hashes()) {
    if (std::filesystem::exists(path_ / name)) names.push_back(name);
  }
  return names;
}

void OutputFolder::clear(std::string_view prefix) const {
  const FileLock lock(path_);
  const Hashes hashes = read_hashes();
  Hashes kept;
  for (const auto& entry : hashes) {
    const std::string& name = entry.first;
    const bool goes = name.starts_with(prefix) && name.find("..") == std::string::npos && is_own(name, hashes);
    if (!goes || !std::filesystem::remove(path_ / name)) kept.insert(entry);
  }
  write_hashes(kept);
}

}  // namespace foster
