#pragma once

#include "verify/commands/answer.hpp"

/// What the command line and the Python package both call. Nothing here prints. Bad input throws InputError.
namespace foster::commands {

struct Option {
  std::string name;
  std::string value;  // a word for it in the help; empty for a flag
  std::string help;
};

struct Command {
  std::string name, summary;
  std::string subject;  // in brackets if it is optional
  std::vector<Option> options;
  std::string examples;
  Answer (*run)(const Arguments&);

  /// Throws InputError, with a suggestion, unless it takes an option of this name.
  void require_option(std::string_view option) const;
};

std::span<const Command> all_commands();
/// Throws InputError, with a suggestion, for an unknown name.
const Command& find_command(std::string_view name);

/// Runs arguments.command, as often as --sweep and --seeds ask.
Answer run_command(const Arguments& arguments);

Answer run_models(const Arguments& arguments);
/// Also runs `evaluate`.
Answer run_solve(const Arguments& arguments);
Answer run_drift(const Arguments& arguments);
Answer run_check(const Arguments& arguments);
Answer run_simulate(const Arguments& arguments);
Answer run_learn(const Arguments& arguments);
Answer run_traffic(const Arguments& arguments);
Answer run_verify(const Arguments& arguments);
Answer run_export(const Arguments& arguments);

/// A command for each value of --sweep and each of --seeds.
Answer run_repeatedly(const Command& command, const Arguments& arguments);
/// `verify --slurm`: a job array of shards, and a merge that waits for it.
Answer submit_to_slurm(const Arguments& arguments, const std::filesystem::path& folder, std::size_t jobs);

}  // namespace foster::commands
