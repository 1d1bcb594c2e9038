#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "lib/check/check.hpp"
#include "lib/model/load.hpp"
#include "lib/sim/simulate.hpp"
#include "solvers/choice.hpp"
#include "solvers/solve.hpp"

namespace foster {

using Settings = std::vector<std::string>;

inline Model model_of(const std::string& text, const Settings& settings = {}) {
  return parse_model({"test.toml", text}, settings);
}

/// In the helpers that add a first line, the given text starts on line 2.
inline Model discrete(const std::string& text, const Settings& settings = {}) {
  return model_of("time = 'discrete'\n" + text, settings);
}
inline Model continuous(const std::string& text, const Settings& settings = {}) {
  return model_of("time = 'continuous'\n" + text, settings);
}

/// A model of data/traps, data/cases or data/textbook, or else of the catalogue.
inline Model named_model(const std::string& name, const Settings& settings = {}) {
  for (const char* folder : {"traps", "cases", "textbook"}) {
    const std::string file = fmt::format("{}/{}/{}.toml", FOSTER_TEST_DATA, folder, name);
    if (std::filesystem::exists(file)) return load_model(file, settings);
  }
  return load_model(name, settings);
}

/// A server that pays to be on, and more to start. MaxWeight never starts it, and the best is to leave it on.
inline Model server_with_a_setup() {
  return continuous(R"toml(cost = "x + 5 * on"
    state = { x = { min = 0 }, on = { min = 0, max = 1 } }
    decision.want = { min = 0, max = 1 }
    event = [{ rate = 0.5, cost = "20 * (want and not on)", do = "x += 1; on = want" },
             { when = "on and x > 0", rate = 1, do = "x -= 1; on = want" }])toml");
}

/// The default budget only keeps a broken solver from running for ever.
inline Solution solved(const Model& model, const PolicyChoice& choice = {}, const SolveOptions& options = {},
                       double max_seconds = 120) {
  const Budget budget{.max_seconds = max_seconds};
  return solve(model, choose_problem(model, choice, budget), options, budget);
}

inline Simulation simulated(const Model& model, const PolicyChoice& choice, std::int64_t steps) {
  return simulate(model, *choose_policy(model, choice), {.steps = steps, .seed = 1, .confidence = 0.999});
}

/// Whether there is a value within `tolerance` max(1, |expected|) of `expected`.
inline testing::AssertionResult is_near(const std::optional<double>& value, double expected, double tolerance = 2e-4) {
  if (!value) return testing::AssertionFailure() << "no value, where " << expected << " is expected";
  if (std::abs(*value - expected) <= tolerance * std::max(1.0, std::abs(expected))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << *value << " is not within " << tolerance << " of " << expected;
}

inline testing::AssertionResult has_cost(const Solution& solution, double expected, double tolerance = 2e-4) {
  if (!solution.converged || (solution.status != Status::estimated && solution.status != Status::certified)) {
    return testing::AssertionFailure() << to_string(solution.status) << ", converged " << solution.converged
                                       << ", where " << expected << " is expected: " << solution.note;
  }
  return is_near(solution.cost.value, expected, tolerance);
}

/// Whether an interval holds `expected`, but for `slack`.
inline testing::AssertionResult interval_holds(const Estimate& estimate, double expected, double slack = 1e-9) {
  if (!estimate.lower || !estimate.upper) return testing::AssertionFailure() << "no interval for " << expected;
  if (*estimate.lower - slack <= expected && expected <= *estimate.upper + slack) return testing::AssertionSuccess();
  return testing::AssertionFailure() << expected << " is outside " << *estimate.lower << " to " << *estimate.upper;
}

/// Why the checker rejects a certificate once it is written and read back, or "valid".
inline std::string verdict_on(const Certificate& certificate) try {
  check_certificate(read_certificate({"certificate", write_certificate(certificate)}));
  return "valid";
} catch (const Rejected& error) {
  return error.what();
}

/// Whether a solution has a valid certificate that claims just the bounds, or the infinite cost, that it reports.
inline testing::AssertionResult is_backed(const Solution& solution) {
  if (!solution.certificate) return testing::AssertionFailure() << "no certificate: " << solution.note;
  const Conclusion& claimed = solution.certificate->claimed;
  const auto same = [](const Estimate& a, const Estimate& b) { return a.lower == b.lower && a.upper == b.upper; };
  if (!same(claimed.cost, solution.cost) || !same(claimed.growth, solution.growth) ||
      claimed.infinite != (solution.status == Status::unstable)) {
    return testing::AssertionFailure() << "the certificate claims something else";
  }
  const std::string verdict = verdict_on(*solution.certificate);
  return verdict == "valid" ? testing::AssertionSuccess() : testing::AssertionFailure() << verdict;
}

/// Whether the cost is proved to the default tolerance, around a figure that is itself known to within `slack`.
inline testing::AssertionResult is_certified(const Solution& solution, double expected, double slack = 1e-9) {
  if (solution.status != Status::certified || !solution.converged) {
    return testing::AssertionFailure() << to_string(solution.status) << ", converged " << solution.converged << ": "
                                       << solution.note;
  }
  const Estimate& cost = solution.cost;
  if (auto holds = interval_holds(cost, expected, slack); !holds) return holds;
  if (*cost.upper - *cost.lower > 1e-4 * (expected == 0 ? 1 : std::abs(cost.value.value())))
    return testing::AssertionFailure() << *cost.lower << " to " << *cost.upper << " is too wide";
  return is_backed(solution);
}

inline testing::AssertionResult is_unstable(const Solution& solution) {
  if (solution.status != Status::unstable || solution.cost.value)
    return testing::AssertionFailure() << to_string(solution.status) << ": " << solution.note;
  return is_backed(solution);
}

/// The message of the InputError that `work` throws.
template <class Work>
std::string input_error(Work work) {
  try {
    static_cast<void>(work());
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// The stationary law on 0..last of a birth-death chain, from ratio(x) = birth(x - 1) / death(x).
inline std::vector<double> birth_death_law(int last, const std::function<double(int)>& ratio) {
  std::vector<double> law{1};
  double total = 1;
  for (int x = 1; x <= last; ++x) total += law.emplace_back(law.back() * ratio(x));
  for (double& probability : law) probability /= total;
  return law;
}

inline double mean_of(const std::vector<double>& law, const std::function<double(int)>& f = std::identity()) {
  double mean = 0;
  for (int x = 0; x < int(law.size()); ++x) mean += law[x] * f(x);
  return mean;
}

/// Names a parametrised test after its parameter's name(), in the characters that GoogleTest allows.
struct NamedAfterParameter {
  template <class Parameter>
  std::string operator()(const testing::TestParamInfo<Parameter>& info) const {
    std::string name;
    for (const unsigned char c : info.param.name()) {
      if (std::isalnum(c) != 0) {
        name += char(c);
      } else if (!name.ends_with('_')) {
        name += '_';
      }
    }
    return name;
  }
};

}  // namespace foster
