#include "lib/base/control_group.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace foster {

double control_group_memory(const std::filesystem::path& membership, const std::filesystem::path& mount) {
  double least = HUGE_VAL;
  std::ifstream groups(membership);
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path folder = mount / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(group)) {
      folder /= part.relative_path();
      std::ifstream limit(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (double bytes = 0; limit >> bytes) least = std::min(least, bytes);
    }
  }
  return least;
}

}  // namespace foster
