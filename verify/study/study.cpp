#include "verify/study/study.hpp"

#include <algorithm>
#include <filesystem>

#include "lib/base/files.hpp"
#include "lib/model/document.hpp"
#include "lib/model/limits.hpp"
#include "lib/model/load.hpp"
#include "verify/quoting.hpp"

namespace foster {

std::span<const EmbeddedFile> built_in_studies();

namespace {

using Kind = Entry::Kind;

constexpr std::string_view claim_prefix = "claim.";

/// Runs `read`, and puts its complaint at the entry that it was reading.
template <class Read>
decltype(auto) at_entry(const Entry& entry, Read read) {
  try {
    return read(entry.text);
  } catch (const InputError& error) {
    entry.place.fail("{}", error.what());
  }
}

/// Gives a setting to each job whose claim reads it. `other_keys` are what else a misspelt name might have meant.
void apply_setting(const Entry& setting, std::span<Job> jobs, std::vector<std::string> other_keys = {}) {
  bool read = false;
  for (Job& job : jobs) {
    for (const std::string& name : job.claim->settings) {
      if (std::ranges::count(other_keys, name) == 0) other_keys.push_back(name);
      if (name != setting.key) continue;
      job.settings.set(setting);
      read = true;
    }
  }
  if (!read) setting.key_place.fail("no claim here reads '{}'{}", setting.key, suggest(setting.key, other_keys));
}

Model read_model(const Entry& entry, const std::filesystem::path& folder, const std::vector<std::string>& settings) {
  return at_entry(entry, [&](const std::string& name) {
    const bool is_path = name.find_first_of("/.") != std::string::npos;
    return load_model(is_path ? (folder / name).string() : name, settings);
  });
}

std::vector<Job> read_run(const Entry& run, const std::filesystem::path& folder) {
  run.as(Kind::table);
  std::vector<std::string> model_settings;
  if (const Entry* set = run.find("set")) {
    for (const Entry& each : set->as(Kind::table).children) model_settings.push_back(each.key + "=" + toml_text(each));
  }
  std::optional<Verdict> expected;
  if (const Entry* expect = run.find("expect")) expected = at_entry(expect->as(Kind::string), parse_verdict);

  std::vector<Job> jobs;
  const std::vector<Entry> ids = strings_of(run.require("claims", "list some, such as [\"npg.drift\"]"));
  std::vector<const Claim*> on_models;
  for (const Entry& id : ids) {
    const Claim& claim = at_entry(id, find_claim);
    if (claim.needs_model()) on_models.push_back(&claim);
    if (!claim.needs_model()) jobs.push_back({&claim, {.name = claim.environment}, {}, expected});
  }
  if (!on_models.empty()) {
    for (const Entry& name : strings_of(run.require("models", "list catalogue names or paths"))) {
      const Model model = read_model(name, folder, model_settings);
      for (const Claim* claim : on_models) jobs.push_back({claim, model, {}, expected});
    }
  } else if (const Entry* models = run.find("models")) {
    models->key_place.fail("no claim here is judged on a model");
  }
  const std::vector<std::string> run_keys{"claims", "models", "set", "expect"};
  for (const Entry& entry : run.children) {
    if (std::ranges::count(run_keys, entry.key) == 0) apply_setting(entry, jobs, run_keys);
  }
  return jobs;
}

bool is_study(const Source& source) {
  const Entry file = parse_document(source);
  return std::ranges::none_of(std::array{"time", "cost", "state", "event"},
                              [&](const char* key) { return file.find(key) != nullptr; });
}

Highlight read_highlight(const Entry& entry) {
  entry.allow_keys({"title", "text", "claims", "only_refuted"});
  Highlight highlight{entry.require("title", "a heading").as(Kind::string).text,
                      entry.require("text", "a paragraph").as(Kind::string).text};
  for (const Entry& id : strings_of(entry.require("claims", "those whose findings follow the text")))
    highlight.claims.push_back(at_entry(id, find_claim).id);
  if (const Entry* only = entry.find("only_refuted")) highlight.only_refuted = only->as(Kind::boolean).text == "true";
  return highlight;
}

/// The study that a subject names, if it names one.
std::optional<Source> study_source(const std::string& subject, bool full) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(subject, ignored)) {
    const Source source{subject, read_file(subject, limits::file_bytes)};
    return is_study(source) ? std::optional(source) : std::nullopt;
  }
  const std::string name = !subject.empty() ? subject : full ? "full" : "quick";
  const auto found = std::ranges::find(built_in_studies(), name, &EmbeddedFile::name);
  return found == built_in_studies().end() ? std::nullopt : std::optional(Source{name, std::string(found->text)});
}

/// Keeps only the claims named, if any are, and gives them the settings "claim.NAME=VALUE".
Study narrowed(Study study, const std::vector<std::string>& claims, const std::vector<std::string>& settings) {
  for (const std::string& id : claims) {
    if (std::ranges::count(study.jobs, &find_claim(id), &Job::claim) == 0)
      throw InputError("the study {} does not judge {}", study.name, id);
  }
  if (!claims.empty())
    std::erase_if(study.jobs, [&](const Job& job) { return std::ranges::count(claims, job.claim->id) == 0; });

  for (const std::string& setting : settings) {
    const Entry document = parse_document({"--set", setting});
    for (const Entry& entry : document.children.front().children) apply_setting(entry, study.jobs);
    for (Job& job : study.jobs) job.expected.reset();
  }
  return study;
}

}  // namespace

std::string Job::title() const {
  return claim->needs_model() ? model.title() : fmt::format("{} ({} demand)", claim->environment, settings.demand);
}

std::string Job::command() const {
  std::string text = claim->needs_model() ? "foster verify " + shell_word(model.source.name) : "foster verify";
  for (const std::string& setting : model.settings) text += " --set " + shell_word(setting);
  text += " --claim " + claim->id;
  for (const auto& [name, value] : settings.given)
    text += " --set " + shell_word(fmt::format("{}{}={}", claim_prefix, name, value));
  return text;
}

Study parse_study(const Source& source) {
  const Entry file = parse_document(source);
  file.require_known_version("studies");
  file.allow_keys({"version", "description", "run", "highlight"});
  const std::filesystem::path path = source.name;
  Study study{path.stem().string()};
  if (const Entry* description = file.find("description")) study.description = description->as(Kind::string).text;
  const Entry& runs = file.require("run", "a study has [[run]] tables, and a model has time, cost and [state]");
  for (const Entry& run : runs.as(Kind::array).children)
    std::ranges::move(read_run(run, path.parent_path()), std::back_inserter(study.jobs));
  if (const Entry* highlights = file.find("highlight"))
    std::ranges::transform(highlights->as(Kind::array).children, std::back_inserter(study.highlights), read_highlight);
  if (study.jobs.empty()) runs.place.fail("expected at least one run");
  return study;
}

Study load_study(const std::string& subject, const std::vector<std::string>& claims,
                 const std::vector<std::string>& settings, bool full) {
  std::vector<std::string> for_claims;
  std::vector<std::string> for_model;
  for (const std::string& setting : settings)
    (setting.starts_with(claim_prefix) ? for_claims : for_model).push_back(setting);
  if (subject.empty() && !full && claims.size() == 1 && for_model.empty()) {
    if (const Claim& claim = find_claim(claims[0]); !claim.needs_model())
      return narrowed({claim.environment, "", {{&claim, {.name = claim.environment}}}}, claims, for_claims);
  }
  const std::optional<Source> source = study_source(subject, full);
  if (!source) return study_of_model(load_model(subject, for_model), claims, for_claims, full);
  if (!for_model.empty())
    throw InputError("--set {} needs a model; a study sets parameters in its own file", for_model.front());
  return narrowed(parse_study(*source), claims, for_claims);
}

Study study_of_model(const Model& model, const std::vector<std::string>& claims,
                     const std::vector<std::string>& settings, bool full) {
  Study study{model.title(), model.description, {}, true};
  for (const Claim* claim : all_claims()) {
    if (claim->needs_model() && (full || !claims.empty() || !claim->on_request)) study.jobs.push_back({claim, model});
  }
  if (full) study = narrowed(std::move(study), {}, {"claim.steps=4e6", "claim.seeds=5"});
  return narrowed(std::move(study), claims, settings);
}

}  // namespace foster
