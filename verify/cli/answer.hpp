#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "lib/base/estimate.hpp"
#include "verify/cli/arguments.hpp"

namespace foster {
class BatchMeans;
struct Certificate;
}  // namespace foster

namespace foster::cli {

enum ExitCode : int { answered = 0, unexpected = 1, bad_input = 2, unfinished = 3 };

using Json = nlohmann::ordered_json;
Json to_json(const std::optional<double>& value);
Json to_json(const Estimate& estimate);
/// "3.52  (95% interval 3.49 to 3.55)"
std::string sampled_text(const Estimate& estimate);

/// "19.3101 to 19.3107", or "at least 3.2".
std::string proved_text(const Estimate& bounds);
/// "at most -0.02 |x|_1 + 0.573", rounded so that it stays true.
std::string drift_text(double epsilon, double constant);

/// What a command has to say, in both forms: aligned lines for people, and one line of JSON.
class Answer {
 public:
  /// Creates the folder of --out at once, so that a bad one is reported before the work.
  Answer(const Arguments& arguments, const Model* model);

  void line(std::string label, std::string text) { lines_.push_back({std::move(label), std::move(text)}); }
  Json& operator[](const char* key) { return json_[key]; }
  /// Both at once, for a word or a sentence. Empty text is null, and gets no line.
  void say(const char* key, std::string_view text);

  void policy(const PolicyChoice& choice);
  /// The cost paid along a run: its mean in each tenth, and its growth.
  void online(const BatchMeans& cost);

  bool saves() const { return !folder_.empty(); }
  void save(const std::string& name, std::string_view text);
  /// Saves it too, if there is one and a folder for it.
  void attach(const Certificate* certificate);
  /// Prints, and passes the exit code on.
  ExitCode finish(ExitCode code);

 private:
  bool as_json_;
  std::filesystem::path folder_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<std::vector<std::string>> lines_;
  std::vector<std::string> saved_;
  Json json_;
};

}  // namespace foster::cli
