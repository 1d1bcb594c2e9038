#include "verify/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <kainjow/mustache.hpp>

#include "lib/base/embedded.hpp"
#include "lib/base/format.hpp"
#include "verify/parallel.hpp"
#include "verify/quoting.hpp"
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
  const char* about = "";
};

// A claim belongs to the first work that matches.
constexpr std::array works = {
    Work{"npg.", "Natural policy gradient with a state-dependent step",
         "From the slides of Srikant, with Murthy, Grosof and Maguluri, Learning and Control in Countable State "
         "Spaces. The class holds every inner policy, used with probability min(1, 1 / (L |x|_1)) and otherwise "
         "replaced by a stable fallback. Regret is against the best of the class, and a bound's slack is its ratio to "
         "what was measured."},
    Work{"stop.", "STOP: stability then optimality",
         "From the paper Revisiting Familiar Places in an Infinite World. STOP is PPO with the change of a potential "
         "added to its cost: |x|^2 in STOP-Q, and the cost itself in STOP-L. J^S is the long-run growth of the cost. "
         "The later settings are those of the authors' public code, which goes with a later version of the paper."},
    Work{"auto.", "auto: foster's own learner"}, Work{"published.", "Published optima"}, Work{"", "Other claims"}};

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

/// Mustache counts an empty string as true, so a section that should vanish with its text needs false.
data optional_text(const std::string& text) { return text.empty() ? data(false) : data(text); }

std::string anchor_of(std::size_t finding) { return fmt::format("finding-{}", finding + 1); }

/// Letters, digits and single dashes, for the name of a file.
std::string slug(const std::string& text) {
  std::string word;
  for (const char c : text.substr(0, 80)) {
    if (std::isalnum(c, std::locale::classic())) {
      word += c;
    } else if (!word.empty() && word.back() != '-') {
      word += '-';
    }
  }
  return word.ends_with('-') ? word : word + '-';
}

/// Sets "comma" in each item but the last.
list joined(list items, const char* comma) {
  for (data& item : items) item.set("comma", &item == &items.back() ? "" : comma);
  return items;
}

/// What the templates are filled with.
class Contents {
 public:
  explicit Contents(const Report& report) : findings_(report.findings) {
    for (std::size_t k = 0; k < findings_.size(); ++k) add_finding(k);
    list highlights;
    for (const Highlight& highlight : report.highlights) {
      list shown;
      for (std::size_t k = 0; k < findings_.size(); ++k) {
        const Verdict verdict = findings_[k].verdict;
        const bool counts = highlight.only_refuted ? verdict == Verdict::refuted : verdict != Verdict::inconclusive;
        if (counts && std::ranges::count(highlight.claims, findings_[k].id) > 0) shown.push_back(items_[k]);
      }
      if (!shown.empty())
        highlights.emplace_back(object{{"title", highlight.title}, {"text", highlight.text}, {"findings", shown}});
    }
    all = object{{"style", template_text("style")},
                 {"version", FOSTER_VERSION},
                 {"study", report.study},
                 {"description", optional_text(report.description)},
                 {"key", key()},
                 {"highlights", highlights},
                 {"works", all_works()}};
  }

  data all;
  std::map<std::string, std::string> figures;

 private:
  void add_finding(std::size_t k) {
    const Finding& finding = findings_[k];
    list rows;
    for (const Figure& figure : finding.figures)
      rows.emplace_back(object{{"name", figure.name}, {"value", figure.value}});
    std::vector<std::string> svgs(finding.plots.size());
    for_each_in_parallel(svgs.size(), [&](std::size_t p) {
      svgs[p] = render_svg(finding.plots[p], fmt::format("{}-plot{}", anchor_of(k), p));
    });
    list plots;
    for (std::size_t p = 0; p < svgs.size(); ++p) {
      std::string file;
      for (int number = 1; file.empty() || figures.contains(file); ++number)
        file = fmt::format("figures/{}{}.svg", slug(finding.id + " " + finding.model), number);
      plots.emplace_back(object{{"svg", figures[file] = svgs[p]},
                                {"file", file},
                                {"alt", finding.plots[p].y_label + " against " + finding.plots[p].x_label},
                                {"caption", finding.plots[p].caption}});
    }
    const std::string command = boost::replace_all_copy(finding.command, "\r", "\n");
    items_.emplace_back(object{{"anchor", anchor_of(k)},
                               {"model", finding.model},
                               {"verdict", std::string(to_string(finding.verdict))},
                               {"summary", finding.summary},
                               {"scope", optional_text(finding.scope)},
                               {"has_figures", !rows.empty()},
                               {"figures", rows},
                               {"plots", plots},
                               {"command", optional_text(finding.command)},
                               {"indented_command", boost::replace_all_copy(command, "\n", "\n    ")}});
  }

  /// The claim of findings_[first], with every later finding on it. Anchors are positions, since names may repeat.
  data claim_at(std::size_t first) const {
    const Finding& claim = findings_[first];
    list members;
    std::map<Verdict, std::vector<std::string>> models;
    for (std::size_t k = first; k < findings_.size(); ++k) {
      if (findings_[k].id != claim.id) continue;
      members.emplace_back(items_[k]).set("opens_claim", k == first);
      models[findings_[k].verdict].push_back(findings_[k].model);
    }
    list tally;
    for (const auto& [verdict, meaning] : meanings) {
      if (!models.contains(verdict)) continue;
      const std::vector<std::string>& names = models[verdict];
      tally.emplace_back(object{{"verdict", std::string(to_string(verdict))},
                                {"models", names.size() > 2 ? fmt::format("{} models", names.size())
                                                            : fmt::format("{}", fmt::join(names, " and "))}});
    }
    return object{{"id", claim.id},
                  {"claim_anchor", fmt::format("claim-{}", first + 1)},
                  {"statement", claim.statement},
                  {"rule", optional_text(claim.rule)},
                  {"tally", joined(tally, "; ")},
                  {"finding_count", std::to_string(members.size())},
                  {"findings", members}};
  }

  list all_works() const {
    list result;
    for (const Work& work : works) {
      list claims;
      for (std::size_t k = 0; k < findings_.size(); ++k) {
        const bool opens_claim = &*std::ranges::find(findings_, findings_[k].id, &Finding::id) == &findings_[k];
        if (opens_claim && &work_of(findings_[k].id) == &work) claims.push_back(claim_at(k));
      }
      if (!claims.empty())
        result.emplace_back(object{{"title", work.title}, {"about", optional_text(work.about)}, {"claims", claims}});
    }
    return result;
  }

  list key() const {
    list rows;
    for (const auto& [verdict, meaning] : meanings) {
      rows.emplace_back(object{{"verdict", std::string(to_string(verdict))},
                               {"meaning", meaning},
                               {"count", format_count(std::ranges::count(findings_, verdict, &Finding::verdict))}});
    }
    return joined(rows, ", ");
  }

  const std::vector<Finding>& findings_;
  list items_;  // for each finding
};

}  // namespace

Pages render_pages(const Report& report) {
  Contents contents(report);
  kainjow::mustache::mustache markdown(template_text("markdown"));
  markdown.set_custom_escape(markdown_text);
  return {kainjow::mustache::mustache(template_text("page")).render(contents.all), markdown.render(contents.all),
          std::move(contents.figures)};
}

}  // namespace foster
