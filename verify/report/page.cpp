#include "verify/report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <kainjow/mustache.hpp>

#include "lib/base/embedded.hpp"
#include "lib/base/format.hpp"
#include "verify/report/svg.hpp"

namespace foster {

std::span<const EmbeddedFile> report_templates();

namespace {

using kainjow::mustache::data;
using kainjow::mustache::list;
using kainjow::mustache::object;

struct Work {
  std::string_view id_prefix;
  const char* title;
};

// A claim belongs to the first work that matches.
constexpr std::array works = {Work{"npg.", "Natural policy gradient with a state-dependent step"},
                              Work{"stop.", "STOP: stability then optimality"}, Work{"", "Other claims"}};

constexpr std::array<std::pair<Verdict, const char*>, 4> meanings = {{
    {Verdict::proved, "A certificate covers the whole claim on this model."},
    {Verdict::supported, "Every instance tried agrees, within the scope given."},
    {Verdict::refuted, "A witness that anyone can rerun, or an interval that excludes the claim."},
    {Verdict::inconclusive, "The evidence does not decide, or the claim's assumptions fail on this model."},
}};

const Work& work_of(std::string_view id) {
  return *std::ranges::find_if(works, [&](const Work& work) { return id.starts_with(work.id_prefix); });
}

std::string template_text(std::string_view name) {
  return std::string(std::ranges::find(report_templates(), name, &EmbeddedFile::name)->text);
}

std::string format_duration(double seconds) {
  if (seconds < 1) return "under a second";
  if (seconds < 120) return format_count(std::llround(seconds)) + " s";
  return format_count(std::llround(seconds / 60)) + " min";
}

/// Mustache counts an empty string as true, so a section that should vanish with its text needs false.
data optional_text(const std::string& text) { return text.empty() ? data(false) : data(text); }

data finding_data(const Finding& finding, const std::string& anchor) {
  list figures;
  for (const Figure& figure : finding.figures)
    figures.emplace_back(object{{"name", figure.name}, {"value", figure.value}});
  list plots;
  for (const Plot& plot : finding.plots) {
    const std::string svg = render_svg(plot, fmt::format("{}-plot{}", anchor, plots.size()));
    plots.emplace_back(object{{"svg", svg}, {"caption", plot.caption}});
  }
  return object{{"anchor", anchor},
                {"model", finding.model},
                {"verdict", std::string(to_string(finding.verdict))},
                {"summary", finding.summary},
                {"scope", optional_text(finding.scope)},
                {"has_figures", !figures.empty()},
                {"figures", figures},
                {"plots", plots},
                {"command", optional_text(finding.command)},
                {"duration", format_duration(finding.seconds)}};
}

/// The claim of findings[first], with every later finding on it. Anchors are positions, since names may repeat.
data claim_data(const std::vector<Finding>& findings, std::size_t first) {
  const Finding& claim = findings[first];
  list members;
  for (std::size_t i = first; i < findings.size(); ++i) {
    if (findings[i].id != claim.id) continue;
    members.push_back(finding_data(findings[i], fmt::format("finding-{}", i + 1)));
    members.back().set("opens_claim", i == first);
  }
  return object{{"id", claim.id},
                {"claim_anchor", fmt::format("claim-{}", first + 1)},
                {"statement", claim.statement},
                {"rule", optional_text(claim.rule)},
                {"finding_count", std::to_string(members.size())},
                {"findings", members}};
}

list works_data(const std::vector<Finding>& findings) {
  list result;
  for (const Work& work : works) {
    list claims;
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const bool opens_claim = &*std::ranges::find(findings, findings[i].id, &Finding::id) == &findings[i];
      if (opens_claim && &work_of(findings[i].id) == &work) claims.push_back(claim_data(findings, i));
    }
    if (!claims.empty()) result.emplace_back(object{{"title", work.title}, {"claims", claims}});
  }
  return result;
}

list key_data(const std::vector<Finding>& findings) {
  list key;
  for (const auto& [verdict, meaning] : meanings) {
    key.emplace_back(object{{"verdict", std::string(to_string(verdict))},
                            {"meaning", meaning},
                            {"count", format_count(std::ranges::count(findings, verdict, &Finding::verdict))}});
  }
  return key;
}

}  // namespace

std::string render_page(const Report& report) {
  const data page = object{{"style", template_text("style")},
                           {"version", FOSTER_VERSION},
                           {"study", report.study},
                           {"description", optional_text(report.description)},
                           {"duration", format_duration(report.seconds)},
                           {"key", key_data(report.findings)},
                           {"works", works_data(report.findings)}};
  return kainjow::mustache::mustache(template_text("page")).render(page);
}

}  // namespace foster
