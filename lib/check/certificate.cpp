// The certificate file.
#include "lib/check/certificate.hpp"

#include <algorithm>

#include "lib/base/json.hpp"
#include "lib/model/state_space_json.hpp"
#include "lib/policy/parts.hpp"

namespace foster {

using nlohmann::json;

// The JSON library finds these by argument-dependent lookup, so they are static rather than in an unnamed namespace.

static void to_json(json& out, const Rational& value) { out = value.to_string(); }
static void from_json(const json& in, Rational& value) {
  const std::optional<Rational> parsed = Rational::parse(in.get<std::string>());
  require(parsed.has_value(), "a number is malformed");
  value = *parsed;
}

/// A list of terms, each a coefficient and then the variable of each factor.
static void to_json(json& out, const Polynomial& p) {
  out = json::array();
  if (!p.constant().is_zero()) out.push_back(json::array({p.constant()}));
  for (const auto& [monomial, coefficient] : p.terms()) {
    json& term = out.emplace_back(json::array({coefficient}));
    for (int k = 0; k < monomial.degree(); ++k) term.push_back(monomial[k]);
  }
}
static void from_json(const json& in, Polynomial& p) {
  require(in.is_array(), "a polynomial is malformed");
  for (const json& term : in) {
    require(term.is_array() && !term.empty() && term.size() <= 1 + Monomial::max_degree, "a polynomial is malformed");
    Monomial monomial;
    for (std::size_t k = 1; k < term.size(); ++k) {
      const Int variable = term[k];
      require(0 <= variable && variable < Monomial::max_variables, "a polynomial has a bad variable");
      monomial = monomial * Monomial(int(variable));
    }
    p += Polynomial(monomial, term[0].get<Rational>());
  }
}

static void to_json(json& out, const ProofNode& node) {
  out = json::object();
  if (node.split) {
    for (const auto& [variable, coefficient] : node.split->form.terms) out["split"].push_back({variable, coefficient});
    out["at"] = node.split->threshold;
  }
  if (node.empty) out["empty"] = true;
  if (!node.multipliers.empty()) out["multipliers"] = node.multipliers;
}
static void from_json(const json& in, ProofNode& node) {
  if (in.contains("split")) {
    node.split = Test{.threshold = in.at("at")};
    for (const json& term : in.at("split")) node.split->form.terms.push_back({term.at(0), term.at(1)});
  }
  node.empty = in.value("empty", false);
  if (in.contains("multipliers")) in.at("multipliers").get_to(node.multipliers);
}

static void to_json(json& out, const Domain& domain) {
  out = {{"cuts", domain.grid.cuts}, {"pieces", json::array()}};
  for (const auto& [piece, position] : domain.pieces) out["pieces"].push_back(piece);
}
static void from_json(const json& in, Domain& domain) {
  in.at("cuts").get_to(domain.grid.cuts);
  for (const Grid::Piece piece : in.at("pieces").get<std::vector<Grid::Piece>>()) {
    require(domain.pieces.empty() || domain.pieces.rbegin()->first < piece, "the pieces are out of order");
    domain.pieces.emplace(piece, int(domain.pieces.size()));
  }
}

namespace {

constexpr int format_version = 2;
const std::vector<std::string> theorem_names{"bounds", "polynomial bounds", "unstable", "drift", "no drift"};

template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}
template <class T>
std::optional<T> if_present(const json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}
json embedded(const std::string& text) { return text.empty() ? json() : json::parse(text); }
std::string extracted(const json& value) { return value.is_null() ? "" : value.dump(); }

json bounds_json(const Estimate& bounds) {
  return {{"lower", or_null(bounds.lower)}, {"upper", or_null(bounds.upper)}};
}
Estimate bounds_from(const json& in) {
  return {.lower = if_present<double>(in.at("lower")), .upper = if_present<double>(in.at("upper"))};
}

}  // namespace

std::string write_certificate(const Certificate& certificate) {
  const Conclusion& claimed = certificate.claimed;
  json at = json::array();
  std::ranges::transform(claimed.at, std::back_inserter(at), bounds_json);
  const std::vector<std::pair<std::string_view, json>> parts{
      {"format", "foster-certificate"},
      {"version", format_version},
      {"claim",
       {{"cost", bounds_json(claimed.cost)},
        {"infinite", claimed.infinite},
        {"growth", bounds_json(claimed.growth)},
        {"at", at},
        {"epsilon", or_null(claimed.epsilon)},
        {"constant", or_null(claimed.constant)},
        {"drift refuted", claimed.drift_refuted}}},
      {"model", {{"name", certificate.model.name}, {"text", certificate.model.text}, {"set", certificate.settings}}},
      {"measure", certificate.measure},
      {"policy", embedded(certificate.policy)},
      {"threshold", or_null(certificate.threshold)},
      {"fallback", embedded(certificate.fallback)},
      {"lyapunov", certificate.lyapunov},
      {"at", certificate.at},
      {"theorem", theorem_names[std::size_t(certificate.theorem)]},
      {"best policy", embedded(certificate.best_policy)},
      {"domain", certificate.domain},
      {"trap", certificate.trap},
      {"functions", certificate.functions},
      {"constants", certificate.constants},
      {"path", certificate.path},
      {"stride", certificate.stride},
      {"proofs", certificate.proofs},
      {"states", certificate.space ? space_to_json(*certificate.space) : json()},
      {"tables", certificate.tables},
      {"exact tables", certificate.exact_tables}};
  // One part to a line, with the claim first, for whoever opens the file.
  std::string text;
  for (const auto& [key, value] : parts) {
    text += fmt::format("{}\"{}\": {}", text.empty() ? "{" : ",\n", key,
                        value.dump(-1, ' ', false, json::error_handler_t::replace));
  }
  return text + "}\n";
}

Certificate read_certificate(const Source& source) try {
  json file = parse_json(source.text);
  if (!file.is_object() || file.value("format", "") != "foster-certificate")
    throw InputError("{} is not a certificate", source.name);
  if (file.at("version") == 1) {
    file["measure"] = "";
    file["exact tables"] = json::object();
    for (const char* part : {"policy", "fallback", "best policy"}) migrate_policy_from_version_1(file.at(part));
  } else if (file.at("version") != format_version) {
    throw InputError("{} has format version {}, and this foster reads versions 1 to {}", source.name,
                     file.at("version").dump(), format_version);
  }
  for (const char* part : {"at", "path", "stride", "domain", "trap", "functions", "proofs", "states"})
    require_integers(file.at(part), {}, part);
  for (const char* part : {"policy", "fallback", "best policy"}) require_integers(file.at(part), whole_policy_fields);
  const json& claim = file.at("claim");
  const auto theorem = std::ranges::find(theorem_names, file.at("theorem").get<std::string>());
  require(theorem != theorem_names.end(), "its theorem is unknown");
  Certificate certificate{.model = {file.at("model").at("name"), file.at("model").at("text")},
                          .settings = file.at("model").at("set"),
                          .measure = file.at("measure"),
                          .policy = extracted(file.at("policy")),
                          .threshold = if_present<double>(file.at("threshold")),
                          .fallback = extracted(file.at("fallback")),
                          .lyapunov = file.at("lyapunov"),
                          .at = file.at("at"),
                          .theorem = Certificate::Theorem(theorem - theorem_names.begin()),
                          .best_policy = extracted(file.at("best policy")),
                          .domain = file.at("domain"),
                          .trap = file.at("trap"),
                          .functions = file.at("functions"),
                          .constants = file.at("constants"),
                          .tables = file.at("tables"),
                          .exact_tables = file.at("exact tables"),
                          .path = file.at("path"),
                          .stride = file.at("stride"),
                          .proofs = file.at("proofs"),
                          .claimed = {bounds_from(claim.at("cost")),
                                      claim.at("infinite"),
                                      bounds_from(claim.at("growth")),
                                      {},
                                      if_present<Rational>(claim.at("epsilon")),
                                      if_present<Rational>(claim.at("constant")),
                                      claim.at("drift refuted")}};
  std::ranges::transform(claim.at("at"), std::back_inserter(certificate.claimed.at), bounds_from);
  if (!file.at("states").is_null()) {
    certificate.space = space_from_json(file.at("states"));
    require(certificate.space != nullptr, "its states are malformed");
  }
  return certificate;
} catch (const json::parse_error& error) {
  throw InputError("{} is not a certificate, or is cut short: {}", source.name, cause_of(error));
} catch (const json::exception& error) {
  throw Rejected(fmt::format("a part is missing or malformed: {}", cause_of(error)));
}

}  // namespace foster
