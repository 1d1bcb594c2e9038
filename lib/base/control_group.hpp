#pragma once

#include <filesystem>

namespace foster {

/// The least memory limit of a process's control groups and their ancestors, in bytes; infinite if there is none.
/// `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup, of either version.
double control_group_memory(const std::filesystem::path& membership, const std::filesystem::path& mount);

}  // namespace foster
