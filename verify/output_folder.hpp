#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace foster {

/// A folder for results, in which foster replaces only what it wrote itself and nobody has changed since. It knows
/// those files by their hashes, which it keeps in `.foster-files`. Several processes may share the folder.
class OutputFolder {
 public:
  /// Creates the folder. Throws InputError unless it can be written, or if one of `names` could not be replaced.
  OutputFolder(std::filesystem::path path, std::span<const std::string> names);

  const std::filesystem::path& path() const { return path_; }
  /// Writes the file whole or not at all. Throws InputError if that fails, or would replace somebody else's file.
  void write(const std::string& name, std::string_view text) const;
  /// The files that foster has written here, and that are still there.
  std::vector<std::string> files() const;
  /// Removes foster's own files whose names start with `prefix`.
  void clear(std::string_view prefix) const;

 private:
  using Hashes = std::map<std::string, std::vector<std::size_t>>;
  Hashes read_hashes() const;
  void write_hashes(const Hashes& hashes) const;
  bool is_own(const std::string& name, const Hashes& hashes) const;
  void require_free(const std::string& name, const Hashes& hashes) const;

  std::filesystem::path path_;
};

}  // namespace foster
