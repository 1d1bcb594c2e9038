#include "lib/base/files.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <random>

#include "lib/base/error.hpp"

namespace foster {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const std::filesystem::path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), std::fclose};
}

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) throw InputError("cannot read {}: it is a folder", path.string());
  const auto require_fit = [&](std::size_t bytes) {
    if (bytes > most_bytes) throw InputError("{}: a file may hold {} bytes at most", path.string(), most_bytes);
  };
  if (const std::size_t size = std::filesystem::file_size(path, unknown); !unknown) require_fit(size);
  const File file = open_file(path, "rbe");
  std::string text;
  std::array<char, 1 << 16> block{};
  while (const std::size_t bytes = file ? std::fread(block.data(), 1, block.size(), file.get()) : 0)
    require_fit(text.append(block.data(), bytes).size());
  if (!file || std::ferror(file.get()) != 0)
    throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  return text;
}

void prepare_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  // Permissions do not tell, since root has them all.
  std::string probe = path / ".probe-XXXXXX";
  const int descriptor = error ? -1 : mkstemp(probe.data());
  if (descriptor < 0)
    throw InputError("cannot write in the folder {}: {}", path.string(), (error ? error : last_error()).message());
  close(descriptor);
  unlink(probe.c_str());
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  // Processes on different machines may share the folder, so their numbers would not tell the drafts apart.
  const std::filesystem::path draft = fmt::format("{}.{:08x}.part", path.string(), std::random_device()());
  if (!error) {
    const File file = open_file(draft, "wbe");
    if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() || std::fflush(file.get()) != 0 ||
        fdatasync(fileno(file.get())) != 0)
      error = last_error();
  }
  if (!error) std::filesystem::rename(draft, path, error);
  if (!error) return;
  const std::string cause = error.message();
  std::filesystem::remove(draft, error);
  throw InputError("cannot write {}: {}", path.string(), cause);
}

std::filesystem::path program_file() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&program_file), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return object != nullptr && object->l_name[0] != 0 ? object->l_name : "/proc/self/exe";
}

FileLock::FileLock(const std::filesystem::path& path, const std::function<void()>& while_waiting)
    : file_(open_file(path, std::filesystem::is_directory(path) ? "re" : "ae")) {
  while (file_ && flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    while_waiting();
    usleep(5000);
  }
}

}  // namespace foster
