// Whole runs of foster, as multiples of the scalar baseline's time.
#include <fmt/format.h>

#include <cmath>

#include "bench/suite/process.hpp"
#include "bench/suite/sections.hpp"

namespace foster::bench {
namespace {

Process certified(const std::string& arguments) {
  Process run = run_foster("solve " + arguments);
  if (run.answer["status"] != "certified" || run.answer["converged"] != true)
    throw std::runtime_error(arguments + " is not certified");
  return run;
}

Process finite(int cap, int threads) {
  return certified(fmt::format("criss-cross-finite --set cap={} --tol 6.6e-8 --threads {}", cap, threads));
}

}  // namespace

std::string criss_cross_section(bool brief) {
  std::string text =
      "| Cap | States | Baseline | foster | Ratio |\n"
      "|--:|--:|--:|--:|--:|\n";
  const int usual_cap = brief ? 12 : 60;
  double baseline_seconds = 0;
  double usual_seconds = 0;
  for (const int cap : brief ? std::vector{usual_cap} : std::vector{43, usual_cap, 77}) {
    const Process baseline = run_process(fmt::format("'{}/scalar_value_iteration' {}", FOSTER_PROGRAMS, cap), 0);
    const Process own = finite(cap, 1);
    if (std::abs(own.answer["cost"]["value"].get<double>() - baseline.answer["lower"].get<double>()) > 2e-6)
      throw std::runtime_error("foster and the baseline disagree");
    text += fmt::format("| {} | {} | {:.1f} s | {:.2f} s | {:.0f} |\n", cap, own.answer["states"].get<int>(),
                        baseline.seconds, own.seconds, baseline.seconds / own.seconds);
    if (cap != usual_cap) continue;
    baseline_seconds = baseline.seconds;
    usual_seconds = own.seconds;
  }

  const int large_cap = brief ? 20 : 130;
  const Process one = finite(large_cap, 1);
  const Process two = finite(large_cap, 2);
  text += fmt::format(
      "\nAt cap {}, foster takes {:.1f} s on one thread, which is {:.1f} times as long as at cap {}, and {:.0f} bytes "
      "a\n"
      "state at its peak. Two threads are {:.2f} times as fast as one.\n\n"
      "| `foster solve`, certified to 1e-4 on two threads | States | Time | Over the baseline at cap {} |\n"
      "|---|--:|--:|--:|\n",
      large_cap, one.seconds, one.seconds / usual_seconds, usual_cap, one.peak_bytes / std::pow(large_cap + 1, 3),
      one.seconds / two.seconds, usual_cap);
  for (const std::string arguments :
       {"mm1", "polling", "two-queue", "gridworld", "n-model", "criss-cross", "criss-cross-finite --set cap=310"}) {
    const Process run = certified(arguments + " --threads 2");
    text += fmt::format("| `{}` | {} | {:.3g} s | {:.2g} |\n", arguments, run.answer["states"].get<int>(), run.seconds,
                        run.seconds / baseline_seconds);
    if (brief) break;
  }
  return text;
}

}  // namespace foster::bench
