// The command line: it parses, calls a command, and prints the answer.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstring>

#include "lib/base/signals.hpp"
#include "verify/cli/terminal.hpp"
#include "verify/commands/commands.hpp"

namespace foster::cli {
namespace {

using namespace commands;

void declare(CLI::App& app, const Command& command, Arguments& arguments) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary);
  parser->footer("Examples:\n  " + command.examples);
  const bool optional = command.subject.starts_with('[');
  const std::string subject = optional ? command.subject.substr(1, command.subject.size() - 2) : command.subject;
  const char* help = subject == "FILE" ? "A certificate, or the folder that holds one"
                     : subject == "NAME" || subject == "MODEL"
                         ? "A path, or a name from `foster models`"
                         : "A model or a study file (default: quick, the built-in study)";
  if (!subject.empty()) parser->add_option(subject, arguments.subject, help)->type_name("")->required(!optional);
  for (const Option& option : command.options) {
    const auto keep = [&arguments, name = option.name](const std::string& value) {
      if (value.empty()) throw InputError("{} needs a value", name);
      arguments.options[name].push_back(value);
    };
    CLI::Option* added = option.value.empty() ? parser->add_flag(option.name)
                                              : parser->add_option(option.name)->type_name(option.value)->take_all();
    added->description(option.help)->each(keep);
  }
}

/// CLI11 would call a misspelt command or option merely unexpected.
void check_spelling(std::span<char*> words) {
  if (words.size() < 2 || words[1][0] == '-') return;
  const Command& command = find_command(words[1]);
  for (const std::string_view word : words) {
    const std::string_view name = word.substr(0, word.find('='));
    if (name.starts_with("--") && name != "--" && name != "--help") command.require_option(name);
  }
}

/// A file's text may be quoted in a message, and must not command the terminal.
void warn(std::string message) {
  std::ranges::replace_if(
      message, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  clear_progress();
  std::fprintf(stderr, "foster: %s\n", message.c_str());
}

int run(int argc, char** argv) {
  CLI::App app("Ground truth for Markov decision processes with infinitely many states.", "foster");
  app.set_version_flag("--version", "foster " FOSTER_VERSION);
  app.footer("Start with:\n  foster solve two-queue\n  foster COMMAND --help");
  app.require_subcommand(0, 1);
  Arguments arguments{.on_progress = show_progress};
  for (const Command& command : all_commands()) declare(app, command, arguments);
  std::vector<char*> words(argv, argv + argc);
  std::string help_flag = "--help";
  if (words.size() > 1 && words[1] == std::string_view("help")) {
    words.erase(words.begin() + 1);
    words.push_back(help_flag.data());
  }
  check_spelling(words);
  try {
    app.parse(int(words.size()), words.data());
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto chosen = app.get_subcommands();
    throw InputError("{}; see `foster {}--help`", error.what(), chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return bad_input;
  }
  arguments.command = app.get_subcommands().front()->get_name();

  const StopOnSignal interrupt(SIGINT);
  const StopOnSignal terminate(SIGTERM);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on the size of files is an error like a full disk
  const Answer answer = run_command(arguments);

  clear_progress();
  const std::string output = arguments.has("--json") ? answer.json_lines() : answer.text;
  if (std::fwrite(output.data(), 1, output.size(), stdout) != output.size() || std::fflush(stdout) != 0)
    throw InputError("cannot write the answer: {}", std::strerror(errno));
  for (const std::string& warning : answer.warnings) warn(warning);
  return answer.code;
}

int fail(const char* message, ExitCode code) {
  warn(message);
  return code;
}

}  // namespace
}  // namespace foster::cli

int main(int argc, char** argv) {
  using foster::cli::fail;
  using foster::commands::ExitCode;
  try {
    return foster::cli::run(argc, argv);
  } catch (const foster::InputError& error) {
    return fail(error.what(), ExitCode::bad_input);
  } catch (const foster::ArithmeticError& error) {
    return fail(error.what(), ExitCode::bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(error.what(), ExitCode::bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", ExitCode::unfinished);
  } catch (const std::exception& error) {
    return fail(error.what(), ExitCode::unfinished);
  }
}
