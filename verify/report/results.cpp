#include "verify/report/results.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "lib/base/error.hpp"
#include "lib/base/json.hpp"

namespace foster {

using nlohmann::json;

// These are outside the unnamed namespace because the library finds them by argument-dependent lookup.
void to_json(json& out, Verdict verdict) { out = to_string(verdict); }
void from_json(const json& in, Verdict& verdict) { verdict = parse_verdict(in.get<std::string>()); }
NLOHMANN_JSON_SERIALIZE_ENUM(Series::Style, {{Series::Style::line, "line"},
                                             {Series::Style::points, "points"},
                                             {Series::Style::line_and_points, "line_and_points"},
                                             {Series::Style::dashed, "dashed"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series, label, x, y, lower, upper, style)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Map, label, first_x, first_y, step_x, step_y, columns, values, categories)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plot, caption, x_label, y_label, log_x, log_y, series, map)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, id, model, verdict, statement, rule, summary, scope, figures, plots,
                                   command)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Highlight, title, text, claims, only_refuted)

namespace {

constexpr std::string_view format_name = "foster-results";
constexpr int format_version = 1;

bool read_null_as_nan(int /*depth*/, json::parse_event_t event, json& value) {
  if (event == json::parse_event_t::value && value.is_null()) value = std::numeric_limits<double>::quiet_NaN();
  return true;
}

}  // namespace

std::string render_results(const Report& report) {
  const json results = {
      {"format", format_name},    {"version", format_version},         {"foster", FOSTER_VERSION},
      {"study", report.study},    {"description", report.description}, {"highlights", report.highlights},
      {"claims", report.findings}};
  // A file name need not be UTF-8, and must not cost the run its results.
  return results.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

Report parse_results(std::string_view text) {
  try {
    const json results = json::parse(text, read_null_as_nan);
    if (results.at("format").get<std::string>() != format_name || results.at("version") != format_version) {
      throw InputError("the results have format {}, version {}; foster reads \"{}\", version {}",
                       results.at("format").dump(), results.at("version").dump(), format_name, format_version);
    }
    return {results.at("study"), results.at("description"), results.at("claims"), results.at("highlights")};
  } catch (const json::exception& error) {
    throw InputError("cannot read the results: {}", cause_of(error));
  }
}

}  // namespace foster
