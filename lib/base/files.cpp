#include "lib/base/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "lib/base/error.hpp"

namespace foster {

std::string read_file(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) throw InputError("cannot read {}: it is a folder", path.string());
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  std::ostringstream text;
  text << in.rdbuf();
  return std::move(text).str();
}

void prepare_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw InputError("cannot write in the folder {}: {}", path.string(), error.message());
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  const std::filesystem::path draft = fmt::format("{}.{}.part", path.string(), gettid());
  if (!error) {
    std::ofstream out(draft, std::ios::binary);
    out.write(text.data(), std::streamsize(text.size()));
    out.close();
    if (!out) error.assign(errno, std::generic_category());
  }
  if (!error) std::filesystem::rename(draft, path, error);
  if (!error) return;
  const std::string cause = error.message();
  std::filesystem::remove(draft, error);
  throw InputError("cannot write {}: {}", path.string(), cause);
}

}  // namespace foster
