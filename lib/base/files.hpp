#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace foster {

/// The whole file. Throws InputError if it cannot be read, or holds more than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = std::size_t(1) << 31);

/// Creates a folder. Throws InputError unless files can then be written in it.
void prepare_folder(const std::filesystem::path& path);

/// Writes beside `path` and renames, so that a reader sees the old file or the new one. Creates missing folders.
void write_file(const std::filesystem::path& path, std::string_view text);

/// The executable or the shared library that holds foster.
std::filesystem::path program_file();

/// While it lives, any other on the same file or folder waits, in this process or another. It holds nothing where the
/// file system has no locks.
class FileLock {
 public:
  /// Creates a missing file. Calls `while_waiting` now and then, which may throw.
  explicit FileLock(
      const std::filesystem::path& path, const std::function<void()>& while_waiting = [] {});

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace foster
