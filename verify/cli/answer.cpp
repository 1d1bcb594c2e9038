#include "verify/cli/answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/base/files.hpp"
#include "lib/base/format.hpp"
#include "lib/check/certificate.hpp"
#include "lib/sim/batch_means.hpp"
#include "verify/cli/terminal.hpp"

namespace foster::cli {

Json to_json(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json to_json(const Estimate& estimate) {
  return {{"value", to_json(estimate.value)}, {"lower", to_json(estimate.lower)}, {"upper", to_json(estimate.upper)}};
}

std::string sampled_text(const Estimate& estimate) {
  if (!estimate.value) return "unknown";
  if (!estimate.lower) return fmt::format("{:.3g}  (too few steps for an interval)", *estimate.value);
  return fmt::format("{}  (95% interval {})", format_known(*estimate.value, (*estimate.upper - *estimate.lower) / 40),
                     format_bounds(*estimate.lower, *estimate.upper));
}

namespace {

/// Six digits, rounded down (side -1) or up (side 1) unless they are exact.
std::string rounded(double value, int side) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(std::abs(value), 1e-300))) - 5);
  return fmt::format("{:.6g}", side * std::ceil(side * value / unit - 1e-9) * unit + 0.0);
}

}  // namespace

std::string proved_text(const Estimate& bounds) {
  if (bounds.lower && bounds.upper) return format_bounds(*bounds.lower, *bounds.upper);
  return bounds.lower   ? "at least " + rounded(*bounds.lower, -1)
         : bounds.upper ? "at most " + rounded(*bounds.upper, 1)
                        : "unknown";
}

std::string drift_text(double epsilon, double constant) {
  return fmt::format("at most -{} |x|_1 {} {}", rounded(epsilon, -1), constant < 0 ? '-' : '+',
                     rounded(std::abs(constant), constant < 0 ? -1 : 1));
}

Answer::Answer(const Arguments& arguments, const Model* model)
    : as_json_(arguments.has("--json")), folder_(arguments.text("--out")) {
  if (saves()) prepare_folder(folder_);
  json_["command"] = arguments.command;
  if (model == nullptr) return;
  line("model", model->title());
  json_["model"] = model->name;
  json_["set"] = model->settings;
}

void Answer::say(const char* key, std::string_view text) {
  json_[key] = text.empty() ? Json() : Json(text);
  if (!text.empty()) line(key, std::string(text));
}

void Answer::online(const BatchMeans& cost) {
  const std::vector<double> tenths = cost.profile(10);
  const Estimate growth = cost.growth();
  json_["online"] = tenths;
  line("online", fmt::format("{:.4g}  (the mean cost in each tenth)", fmt::join(tenths, " ")));
  json_["growth"] = to_json(growth);
  line("growth", sampled_text(growth));
}

void Answer::policy(const PolicyChoice& choice) {
  json_["policy"] = choice.name;
  if (!choice.threshold) return line("policy", choice.name);
  json_["threshold"] = *choice.threshold;
  json_["fallback"] = choice.fallback;
  line("policy", fmt::format("{}, thresholded at {:g} onto {}", choice.name, *choice.threshold, choice.fallback));
}

void Answer::save(const std::string& name, std::string_view text) {
  write_file(folder_ / name, text);
  saved_.push_back(name);
}

void Answer::attach(const Certificate* certificate) {
  if (certificate == nullptr || !saves()) return;
  save("certificate", write_certificate(*certificate));
  json_["certificate"] = (folder_ / "certificate").string();
}

ExitCode Answer::finish(ExitCode code) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  json_["seconds"] = seconds;
  line("time", fmt::format("{:.{}f} s", seconds, seconds < 0.1 ? 3 : seconds < 10 ? 2 : 0));
  const std::string json = json_.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  if (saves()) {
    save("result.json", json);
    line("saved", fmt::format("{} in {}", fmt::join(saved_, ", "), folder_.string()));
    std::vector<std::string> older;
    for (const char* name : {"certificate", "policy.json", "states.csv", "actions.csv"}) {
      if (std::ranges::count(saved_, name) == 0 && std::filesystem::exists(folder_ / name)) older.emplace_back(name);
    }
    if (!older.empty()) line("left there", fmt::format("{}, from an earlier run", fmt::join(older, ", ")));
  }
  clear_progress();
  fmt::print("{}", as_json_ ? json : aligned(lines_));
  return code;
}

}  // namespace foster::cli
