#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/budget.hpp"
#include "solvers/choice.hpp"

namespace foster::cli {

/// A command line, as text. Numbers are read here, so that "5e6" is a count and "010" is ten.
struct Arguments {
  std::string command;
  std::string subject;                                      // the model, study or file
  std::map<std::string, std::vector<std::string>> options;  // by name, such as "--tol"; only those given

  bool has(const std::string& name) const { return options.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::string text(const std::string& name, const std::string& absent = "") const;
  /// Each of these throws InputError if the option's text is not of its kind.
  std::optional<double> number(const std::string& name) const;
  std::optional<double> positive(const std::string& name) const;
  std::optional<std::int64_t> count(const std::string& name, std::int64_t least = 1,
                                    std::int64_t most = 1LL << 53) const;
  std::vector<std::int64_t> counts(const std::string& name) const;

  Model model() const;
  /// The policy that `option` names, with --threshold and --fallback.
  PolicyChoice policy(const std::string& option, const std::string& absent) const;
  /// --max-seconds and --max-memory, with progress on standard error if that is a terminal.
  Budget budget(double default_seconds) const;
};

}  // namespace foster::cli
