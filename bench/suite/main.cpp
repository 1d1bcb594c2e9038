// Measures foster, and rewrites the parts of docs/performance.md that lie between its markers.
#include <fmt/format.h>

#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "bench/suite/process.hpp"
#include "bench/suite/sections.hpp"
#include "lib/base/files.hpp"

namespace foster::bench {

std::string kernels_section(bool brief) {
  const Process run = run_process(
      fmt::format("'{}/foster_bench' --benchmark_format=json --benchmark_min_time={}", FOSTER_PROGRAMS, brief ? 0 : 2),
      0);
  // Each benchmark of foster is followed by its baseline.
  const nlohmann::json& all = run.answer["benchmarks"];
  std::string text = "| Benchmark | Baseline | The baseline's time over foster's |\n|---|---|--:|\n";
  for (std::size_t k = 0; k + 1 < all.size(); k += 2) {
    text += fmt::format("| `{}` | `{}` | {:.2f} |\n", all[k]["name"].get<std::string>(),
                        all[k + 1]["name"].get<std::string>(),
                        all[k + 1]["real_time"].get<double>() / all[k]["real_time"].get<double>());
  }
  return text;
}

namespace {

std::string hardware_section(bool /*brief*/) {
  std::ifstream processors("/proc/cpuinfo");
  std::string line;
  while (std::getline(processors, line) && !line.starts_with("model name")) continue;
  return fmt::format("Measured on {} cores of{}, with {}, built by g++ {}.\n", std::thread::hardware_concurrency(),
                     line.substr(line.find(':') + 1), __builtin_cpu_supports("avx512f") ? "AVX-512" : "no AVX-512",
                     __VERSION__);
}

void replace_section(const std::string& name, const std::string& text) {
  const std::string path = FOSTER_SOURCE "/docs/performance.md";
  std::string page = read_file(path);
  const std::string opening = fmt::format("<!-- {} -->\n", name);
  const std::size_t first = page.find(opening);
  const std::size_t end = page.find("<!-- end -->", first);
  if (end == std::string::npos) throw std::runtime_error("docs/performance.md has no section " + name);
  const std::size_t inside = first + opening.size();
  write_file(path, page.replace(inside, end - inside, text));
}

}  // namespace
}  // namespace foster::bench

int main(int count, char** arguments) try {
  using namespace foster::bench;
  std::set<std::string> asked(arguments + 1, arguments + count);
  const bool brief = asked.erase("--brief") > 0;
  const bool all = asked.empty();
  for (const auto& [name, measure] : {std::pair("hardware", &hardware_section),
                                      {"criss-cross", criss_cross_section},
                                      {"commands", commands_section},
                                      {"methods", methods_section},
                                      {"kernels", kernels_section},
                                      {"learning", learning_section},
                                      {"interfaces", interfaces_section}}) {
    if (!all && asked.erase(name) == 0) continue;
    const std::string text = measure(brief);
    fmt::print("{}\n", text);
    if (!brief) replace_section(name, text);
  }
  if (!asked.empty()) throw std::runtime_error("there is no section " + *asked.begin());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
