#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace foster {

/// The whole file. Throws InputError if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// Creates a folder. Throws InputError unless files can then be written in it.
void prepare_folder(const std::filesystem::path& path);

/// Writes beside `path` and renames, so that a reader sees the old file or the new one. Creates missing folders.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace foster
