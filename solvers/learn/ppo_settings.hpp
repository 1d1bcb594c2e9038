#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "solvers/learn/ppo_options.hpp"

namespace foster {

/// A field of PpoOptions as text: for the command line, for studies, and to tell whether two runs are the same.
struct PpoSetting {
  std::string name, placeholder;
  std::string help;                                            // empty for a setting that other learners share
  std::function<void(PpoOptions&, const std::string&)> write;  // throws InputError for text of the wrong kind
  std::function<std::string(const PpoOptions&)> read;
};

/// In the order in which they are to be applied.
std::span<const PpoSetting> ppo_settings();

/// The options with some settings, given by name, applied in that order.
PpoOptions with_settings(PpoOptions options, const std::map<std::string, std::string>& settings);

/// Every setting, as the options of a command.
std::string describe(const PpoOptions& options);

}  // namespace foster
