// The command line: its grammar and its help. The commands themselves are in the files beside this one.
#include <fmt/format.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <functional>

#include "solvers/learn/ppo_settings.hpp"
#include "verify/cli/commands.hpp"
#include "verify/cli/terminal.hpp"

namespace foster::cli {
namespace {

struct Option {
  std::string name, value, help;
};
using Options = std::vector<Option>;

Options operator+(Options a, const Options& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

struct Command {
  std::string name, summary, subject;  // a subject in brackets is optional
  Options options;
  std::string examples;
  int (*run)(const Arguments&);
};

const Options common{
    {"--set", "NAME=VALUE", "Replace a parameter with a TOML value; repeatable"},
    {"--json", "", "Print one line of JSON"},
    {"--out", "DIR", "Save the results in this folder"},
    {"--threads", "N", "Threads to use (default: all cores)"},
    {"--max-seconds", "S", "Time limit (default: 120 for solve, evaluate and drift; 60 for verify MODEL)"},
    {"--max-memory", "SIZE", "Memory limit, such as 4G (default: half the machine's)"},
};
const Options policy{{"--policy", "P", "optimal, maxweight, greedy, uniform, a policy of the model, or a saved file"}};
const Options threshold{
    {"--threshold", "L", "Soft thresholding: act with probability min(1, 1 / (L |x|_1)), else fall back"},
    {"--fallback", "P", "The policy to fall back on (default: maxweight)"},
};
const Options box{{"--box", "N,...", "Fix the truncation: a side for each unbounded variable, or one for all"}};
const Options exact = Options{{"--tol", "T", "Relative tolerance (default: 1e-4)"},
                              {"--at", "STATE", "Also give the relative value here, as in \"q=[40,20]\"; repeatable"}} +
                      box + threshold;
const Options sampling{{"--steps", "N", "Slots or jumps to run (default: 1e6 for simulate, 4e6 for PPO, 1e7 for NPG)"},
                       {"--seed", "S", "Seed (default: 1)"}};
const Options learning{
    {"--method", "M", "npg, ppo or stop"},
    {"--critic", "C", "npg: exact (default), td, linear or neural"},
    {"--iterations", "T", "npg: policies to evaluate (default: 100)"},
    {"--scale", "S", "npg: the step's scale, quadratic (default), linear, constant or theorem"},
    {"--initial", "P", "npg: the first inner policy (default: uniform)"},
};

Options ppo_options() {
  Options options;
  for (const PpoSetting& setting : ppo_settings()) {
    if (!setting.help.empty())
      options.push_back({"--" + setting.name, setting.placeholder, "ppo, stop: " + setting.help});
  }
  return options;
}

const std::vector<Command> commands{
    {"models",
     "List the catalogue, or print one model to start from",
     "[NAME]",
     {},
     "foster models\n  foster models two-queue > mine.toml",
     run_models},
    {"solve", "Find the optimal cost, policy and relative values", "MODEL", exact,
     "foster solve two-queue\n  foster solve two-queue --set \"link=[0.95,0.5]\" --at \"q=[40,20]\" --out best",
     run_solve},
    {"evaluate", "Find a policy's cost, relative values, Q, stationary law and relaxation time", "MODEL",
     policy + exact,
     "foster evaluate two-queue --policy maxweight\n  foster evaluate two-queue --policy uniform --threshold 0.1",
     run_solve},
    {"drift", "Check  drift <= -epsilon |x|_1 + constant  under a policy, or under `any`", "MODEL",
     policy + threshold + Options{{"--lyapunov", "EXPR", "The function whose drift is checked (default: |x|_2^2)"}},
     "foster drift two-queue --policy maxweight\n  foster drift mm1 --lyapunov \"5 * x^2\"", run_drift},
    {"check",
     "Re-check a certificate from the file alone",
     "FILE",
     {},
     "foster check best/certificate    (after: foster solve two-queue --out best)",
     run_check},
    {"simulate", "Estimate a policy's cost and its growth from one trajectory", "MODEL", policy + sampling + threshold,
     "foster simulate ten-queue --policy greedy --steps 5e6 --seed 1", run_simulate},
    {"learn", "Run natural policy gradient, PPO or STOP, and grade the result", "MODEL",
     learning + sampling + threshold + box + ppo_options(),
     "foster learn two-queue --method npg --critic exact --iterations 100 --threshold 0.1\n"
     "  foster learn ten-queue --method npg --critic linear --threshold 0.1\n"
     "  foster learn two-queue --method stop --steps 5e5 --seed 1 --out learned",
     run_learn},
    {"traffic",
     "Control a road junction in SUMO, by a fixed rule or by learning",
     "",
     {{"--demand", "D", "light, medium (default) or heavy"},
      {"--control", "C", "fixed, longest, ppo or stop"},
      {"--steps", "N", "Decisions to make, five seconds apart (default: 2e4)"},
      {"--seed", "S", "Seed (default: 1)"}},
     "foster traffic --demand heavy --control longest\n  foster traffic --control stop --steps 2e5 --seed 1",
     run_traffic},
    {"verify",
     "Judge claims against exact answers, and write report.html",
     "[MODEL-or-STUDY]",
     {{"--claim", "ID", "Judge only this claim, such as npg.drift; repeatable. Its settings: --set claim.steps=1e6"}},
     "foster verify\n  foster verify mine.toml --claim npg.drift --out report",
     run_verify},
};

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
  for (const Option& option : command.options + common) {
    const auto keep = [&arguments, name = option.name](const std::string& value) {
      if (value.empty()) throw InputError("{} needs a value", name);
      arguments.options[name].push_back(value);
    };
    CLI::Option* added = option.value.empty() ? parser->add_flag(option.name)
                                              : parser->add_option(option.name)->type_name(option.value)->take_all();
    added->description(option.help)->each(keep);
  }
}

/// The commands that take an option.
std::vector<std::string> owners(std::string_view option) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (std::ranges::count(command.options, option, &Option::name) > 0) names.push_back(command.name);
  }
  return names;
}

/// CLI11 would call a misspelt command or option merely unexpected.
void check_spelling(std::span<char*> words) {
  if (words.size() < 2 || words[1][0] == '-') return;
  std::vector<std::string> names;
  std::ranges::transform(commands, std::back_inserter(names), &Command::name);
  const auto command = std::ranges::find(commands, words[1], &Command::name);
  if (command == commands.end()) throw InputError("unknown command '{}'{}", words[1], suggest(words[1], names));
  names = {"--help"};
  std::ranges::transform(command->options + common, std::back_inserter(names), &Option::name);
  for (const std::string_view word : words) {
    const std::string_view name = word.substr(0, word.find('='));
    if (name.starts_with("--") && name != "--" && std::ranges::count(names, name) == 0) {
      if (const std::vector<std::string> others = owners(name); !others.empty())
        throw InputError("{} has no option '{}', which belongs to {}", command->name, name, fmt::join(others, ", "));
      throw InputError("{} has no option '{}'{}", command->name, name, suggest(name, names));
    }
  }
}

int run(int argc, char** argv) {
  CLI::App app("Ground truth for Markov decision processes with infinitely many states.", "foster");
  app.set_version_flag("--version", "foster " FOSTER_VERSION);
  app.footer("Start with:\n  foster solve two-queue\n  foster COMMAND --help");
  app.require_subcommand(0, 1);
  Arguments arguments;
  for (const Command& command : commands) declare(app, command, arguments);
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
    return 2;
  }
  arguments.command = app.get_subcommands().front()->get_name();
  if (const auto threads = arguments.count("--threads", 1, 1024)) omp_set_num_threads(int(*threads));
  return std::ranges::find(commands, arguments.command, &Command::name)->run(arguments);
}

int fail(const char* message, int code) {
  clear_progress();
  std::fprintf(stderr, "foster: %s\n", message);
  return code;
}

}  // namespace
}  // namespace foster::cli

int main(int argc, char** argv) {
  using foster::cli::fail;
  try {
    return foster::cli::run(argc, argv);
  } catch (const foster::InputError& error) {
    return fail(error.what(), 2);
  } catch (const foster::ArithmeticError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 3);
  } catch (const std::exception& error) {
    return fail(error.what(), 3);
  }
}
