// The learners' steps a second on one core, beside a plain PPO; and what Python adds to each command.
#include <fmt/format.h>

#include <filesystem>

#include "bench/suite/process.hpp"
#include "bench/suite/sections.hpp"

namespace foster::bench {

std::string learning_section(bool brief) {
  std::string text =
      "| Model | Baseline | `stop` | Ratio | `auto` | Ratio to `stop` |\n"
      "|---|--:|--:|--:|--:|--:|\n";
  const double ppo_steps = brief ? 1024 : 256'000;
  const double auto_steps = brief ? 1024 : 5e6;
  const auto pace = [](double steps, const Process& run) {
    return steps / run.answer["learning_seconds"].get<double>();
  };
  for (const char* model : {"two-queue", "gridworld", "ten-queue"}) {
    const auto own = [&](const char* method, double steps) {
      return pace(steps,
                  run_foster(fmt::format("learn {} --method {} --steps {} --threads 1", model, method, steps), 0));
    };
    const double plain =
        pace(ppo_steps, run_process(fmt::format("'{}/plain_ppo' {} {}", FOSTER_PROGRAMS, model, ppo_steps), 0));
    const double stop = own("stop", ppo_steps);
    const double automatic = own("auto", auto_steps);
    text += fmt::format("| `{}` | {:.0f} | {:.0f} | {:.1f} | {:.0f} | {:.0f} |\n", model, plain / 1000, stop / 1000,
                        stop / plain, automatic / 1000, automatic / stop);
    if (brief) break;
  }
  return text;
}

std::string interfaces_section(bool brief) {
  const std::string python = FOSTER_SOURCE "/build-env/bin/python";
  if (!std::filesystem::exists(python)) return "Not measured: this needs `./run python` first.\n";
  return run_process(fmt::format("'{}' '{}/bench/interfaces.py' '{}/foster' {}", python, FOSTER_SOURCE, FOSTER_PROGRAMS,
                                 brief ? "--brief" : ""),
                     0)
      .answer["markdown"];
}

}  // namespace foster::bench
