#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/budget.hpp"
#include "lib/sim/environment.hpp"
#include "solvers/choice.hpp"

namespace foster::commands {

/// A command line, as text. Numbers are read here, so that "5e6" is a count and "010" is ten.
struct Arguments {
  std::string command;
  std::string subject;                                      // the model, study or file
  std::map<std::string, std::vector<std::string>> options;  // by name, such as "--tol"; only those given
  std::function<void(std::string_view)> on_progress;

  // What a program can give, and a command line cannot.
  mutable std::shared_ptr<const Model> loaded;  // the subject
  PolicyPtr given_policy;                       // for --policy, whose text then only names it
  Environment* environment = nullptr;           // to learn on, in the place of a model
  bool wants_tables = false;                    // even without --out
  double memory_share = 1;                      // for this run, of those that the process holds at once

  bool has(const std::string& name) const { return options.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::string text(const std::string& name, const std::string& absent = "") const;
  /// Each of these throws InputError if the option's text is not of its kind.

  std::optional<double> positive(const std::string& name) const;
  std::optional<std::int64_t> count(const std::string& name, std::int64_t least = 1,
                                    std::int64_t most = 1LL << 53) const;
  std::vector<std::int64_t> counts(const std::string& name) const;
  /// The position of the option's value among `names`. Without the option it is `absent`, or an error if that is empty.
  int choice(const std::string& name, const std::vector<std::string>& names, std::optional<int> absent = {}) const;

  /// Loads it on first use.
  const Model& model() const;
  /// The policy that `option` names, with --threshold and --fallback.
  PolicyChoice policy(const std::string& option, const std::string& absent) const;
  /// --max-seconds and --max-memory.
  Budget budget(double default_seconds = infinity) const;
};

}  // namespace foster::commands
