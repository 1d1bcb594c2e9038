// The checker against false proofs: sound certificates with one part altered, and arguments that lack a hypothesis.
#include <map>
#include <nlohmann/json.hpp>

#include "lib/base/files.hpp"
#include "lib/model/other_costs.hpp"
#include "solvers/certify/drift.hpp"
#include "solvers/certify/prover.hpp"
#include "tests/support.hpp"

namespace foster {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Theorem = Certificate::Theorem;

const Polynomial x0 = Polynomial::variable(0);

Rational number(std::string_view text) { return Rational::parse(text).value(); }
std::string rule(const std::string& name) { return json{{"kind", "rule"}, {"name", name}}.dump(); }

void replace(std::string& text, const std::string& from, const std::string& to) {
  text.replace(text.find(from), from.size(), to);
}

/// Under `slow` this is the M/M/1 queue at load 1/2, with cost 1 and V(x) = x^2 + x.
Model queue(const Settings& settings = {}) {
  return continuous(R"toml(cost = "x + 2 * fast"
    parameters.arrival = 0.5
    state.x = { min = 0 }
    decision.fast = { min = 0, max = 1 }
    event = [{ rate = "arrival", do = "x += 1" }, { when = "x > 0", rate = "1 + fast", do = "x -= 1" }]
    policy.slow.minimize = "fast"
    policy.fast.maximize = "fast")toml",
                    settings);
}

/// A question about a model of one variable, with the whole lattice for its closed set.
Certificate draft(const Model& model, Theorem theorem) {
  Certificate certificate{.model = model.source, .settings = model.settings, .theorem = theorem};
  certificate.domain.grid.cuts.resize(1);
  certificate.domain.pieces[0] = 0;
  certificate.constants["jump"] = 1;
  return certificate;
}

/// The verdict once the prover has had another go at every inequality, so that stale proofs are not the reason.
std::string verdict_with_new_proofs(Certificate certificate) try {
  const Conclusion claimed = certificate.claimed;
  complete(certificate, {.max_seconds = 60});
  certificate.claimed = claimed;
  return verdict_on(certificate);
} catch (const Rejected& error) {
  return error.what();
}

Certificate of_solution(const Solution& solution) {
  require(solution.certificate != nullptr, solution.note);
  return *solution.certificate;
}

Certificate of_drift(const Model& model, const std::string& policy) {
  const DriftResult result = check_drift(model, choose_problem(model, {policy}));
  require(result.certificate != nullptr, result.note);
  return *result.certificate;
}

Certificate by_polynomials() {
  Certificate certificate = draft(queue(), Theorem::polynomial_bounds);
  certificate.policy = rule("slow");
  certificate.functions = {{"lower", {x0 * x0 + x0}}, {"upper", {x0 * x0 + x0}}};
  certificate.constants.insert({{"lower", 1}, {"upper", 1}, {"upper floor", 0}, {"cost slope", 1}, {"cost floor", 0}});
  complete(certificate, {});
  return certificate;
}

/// Finite, and 9 is out of reach.
Model clipped_draws() {
  return discrete(R"toml(cost = "x"
    state.x = { min = 0, max = 9 }
    event = [{ draw = "d ~ poisson(0.5)", do = "x = min(d, 5)" }])toml");
}

Model absorbed_by_a_draw() {
  return discrete(R"toml(cost = "x == 2"
    state.x = { min = 0, max = 2 }
    event = [{ when = "x == 0", draw = "d ~ poisson(1)", do = "x = min(d, 2)" }])toml");
}

/// Infinitely many servers, whose rates grow: the cost is 2, and V(x) = x.
Certificate by_a_moment() {
  Certificate certificate = draft(continuous(R"(cost = "x"
    state.x = { min = 0 }
    event = [{ rate = 2, do = "x += 1" }, { rate = "x", do = "x -= 1" }])"),
                                  Theorem::polynomial_bounds);
  certificate.functions = {{"lower", {x0}}, {"moment", {x0}}};
  certificate.constants.insert({{"lower", 2}, {"moment", 2}, {"moment floor", 0}});
  complete(certificate, {});
  return certificate;
}

/// Sound certificates, which between them use every part of every theorem.
const std::map<std::string, std::function<Certificate()>> makers{
    {"optimum", [] { return of_solution(solved(queue())); }},
    {"values", [] { return of_solution(solved(queue(), {"slow"}, {.at = {{3}}})); }},
    {"gains", [] { return of_solution(solved(named_model("gamble"))); }},
    {"wells", [] { return of_solution(solved(named_model("schloegl"))); }},
    {"exact gains", [] { return of_solution(solved(named_model("faint-exits"))); }},
    {"ratio", [] { return of_solution(solved(named_model("balking"))); }},
    {"root", [] { return of_solution(solved(named_model("square-root-server"))); }},
    {"open law", [] { return of_solution(solved(named_model("thinning"))); }},
    {"tails", [] { return of_solution(solved(clipped_draws())); }},
    {"true laws", [] { return of_solution(solved(absorbed_by_a_draw())); }},
    {"measure", [] { return of_solution(solved(with_only_cost(queue(), "-x"), {"slow"})); }},
    {"polynomials", by_polynomials},
    {"moment", by_a_moment},
    {"growth", [] { return of_solution(solved(queue({"arrival=1.5"}), {"slow"})); }},
    {"critical", [] { return of_solution(solved(queue({"arrival=1"}), {"slow"})); }},
    {"trap", [] { return of_solution(solved(named_model("late-idle"), {"give-up"})); }},
    {"drift", [] { return of_drift(load_model("two-queue"), "maxweight"); }},
    {"witness", [] { return of_drift(queue({"arrival=1.5"}), "slow"); }}};

const Certificate& sound(const std::string& name) {
  static std::map<std::string, Certificate> made;
  if (!made.contains(name)) made[name] = makers.at(name)();
  return made[name];
}

struct Sample {
  std::string title;
  Theorem theorem;
  std::string name() const { return title; }
};

class SoundCertificate : public testing::TestWithParam<Sample> {
 protected:
  const Certificate& original = sound(GetParam().title);
};

TEST_P(SoundCertificate, IsValid) {
  EXPECT_EQ(original.theorem, GetParam().theorem);
  EXPECT_EQ(verdict_on(original), "valid");
  EXPECT_EQ(verdict_with_new_proofs(original), "valid");
}

TEST_P(SoundCertificate, NeedsEveryProofAndEveryBranch) {
  for (const auto& [name, proof] : original.proofs) {
    SCOPED_TRACE(name);
    Certificate altered = original;
    altered.proofs[name].emplace_back();
    EXPECT_THAT(verdict_on(altered), HasSubstr("a branch too many"));
    altered.proofs[name].resize(proof.size() - 1);
    EXPECT_THAT(verdict_on(altered), HasSubstr("misses a branch"));
    altered.proofs[name] = {{.empty = true}};
    EXPECT_THAT(verdict_on(altered), HasSubstr("not shown to be empty"));
    altered.proofs.erase(name);
    EXPECT_THAT(verdict_on(altered), HasSubstr("is missing"));
  }
}

TEST_P(SoundCertificate, NeedsEveryFunctionAndTable) {
  for (const auto& [name, function] : original.functions) {
    Certificate altered = original;
    altered.functions.erase(name);
    EXPECT_NE(verdict_on(altered), "valid") << name;
  }
  const auto expect_each_is_needed = [this](auto tables) {
    for (const auto& [name, table] : original.*tables) {
      Certificate altered = original;
      (altered.*tables)[name].pop_back();
      EXPECT_THAT(verdict_on(altered), HasSubstr("does not fit its states")) << name;
      (altered.*tables).erase(name);
      EXPECT_NE(verdict_on(altered), "valid") << name;
    }
  };
  expect_each_is_needed(&Certificate::tables);
  expect_each_is_needed(&Certificate::exact_tables);
}

TEST_P(SoundCertificate, ServesNoOtherTheorem) {
  for (const Theorem theorem :
       {Theorem::bounds, Theorem::polynomial_bounds, Theorem::unstable, Theorem::drift, Theorem::no_drift}) {
    Certificate altered = original;
    altered.theorem = theorem;
    EXPECT_EQ(verdict_on(altered) == "valid", theorem == original.theorem);
  }
}

TEST_P(SoundCertificate, MustClaimSomething) {
  Certificate altered = original;
  altered.claimed = {};
  EXPECT_EQ(verdict_on(altered), "it claims nothing");
}

INSTANTIATE_TEST_SUITE_P(Check, SoundCertificate,
                         testing::Values(Sample{"optimum", Theorem::bounds}, Sample{"values", Theorem::bounds},
                                         Sample{"gains", Theorem::bounds}, Sample{"wells", Theorem::bounds},
                                         Sample{"exact gains", Theorem::bounds}, Sample{"root", Theorem::bounds},
                                         Sample{"open law", Theorem::bounds}, Sample{"measure", Theorem::bounds},
                                         Sample{"polynomials", Theorem::polynomial_bounds},
                                         Sample{"growth", Theorem::unstable}, Sample{"critical", Theorem::unstable},
                                         Sample{"trap", Theorem::unstable}, Sample{"drift", Theorem::drift},
                                         Sample{"witness", Theorem::no_drift}),
                         NamedAfterParameter());

struct Alteration {
  std::string sample, part;
  void (*apply)(Certificate&);
  std::string reason;  // part of a verdict; empty where several steps fail
  std::string name() const { return sample + " " + part; }
};

class AlteredCertificate : public testing::TestWithParam<Alteration> {};

TEST_P(AlteredCertificate, IsRejected) {
  Certificate certificate = sound(GetParam().sample);
  GetParam().apply(certificate);
  const std::vector verdicts{verdict_on(certificate), verdict_with_new_proofs(certificate)};
  EXPECT_THAT(verdicts, testing::Each(testing::Ne("valid")));
  EXPECT_THAT(verdicts, testing::Contains(HasSubstr(GetParam().reason)));
}

/// Leaves only the states below 5 in the closed set.
void close_too_soon(Certificate& c) {
  c.domain.grid.cuts.assign(c.domain.grid.cuts.size(), {});
  c.domain.grid.cuts[0] = {5};
  c.domain.pieces = {{0, 0}};
  c.proofs["closed"] = prove(Region(parse_model(c.model, c.settings)), [](Probe& probe) {
    for (const Int cut : {1, 4, 5}) probe.decide(Test::at_least(0, cut));
    return std::vector<Polynomial>();
  });
}

void add_to(Piecewise& f, const Polynomial& p) {
  for (Polynomial& piece : f) piece += p;
}

const std::string wider = "wider than those it claims";
using C = Certificate;

const std::vector<Alteration> of_bounds{
    {"wells", "value", [](C& c) { c.exact_tables["upper"][500] += 1; }, wider},
    {"wells", "lower function",
     [](C& c) {
       add_to(c.functions["lower"], c.functions["upper"][0].constant() - c.functions["lower"][0].constant());
     },
     "falls below"},
    {"wells", "lower level", [](C& c) { c.constants["lower outside"] = 1'000'000; }, "(lower"},
    {"wells", "doubles too", [](C& c) { c.tables["lower"].resize(c.space->size()); }, "only the cost"},
    {"wells", "births that win far out",
     [](C& c) { replace(c.model.text, "0.015 * x", "(x > 10^9) * x^3 + 0.015 * x"); }, "(closed)"},
    {"exact gains", "gain", [](C& c) { c.exact_tables["lower gains"][0] += number("1e-9"); }, "drift the wrong way"},
    {"exact gains", "upper gain", [](C& c) { c.exact_tables["upper gains"][0] -= number("1e-20"); },
     "drift the wrong way"},
    {"ratio", "arrivals that return", [](C& c) { replace(c.model.text, "3 / (x + 1)", "(3 + x^2 / 10^30) / (x + 1)"); },
     "(upper"},
    {"ratio", "a root far out", [](C& c) { replace(c.model.text, "3 / (x + 1)", "3 / (x + 1) + sqrt(x) / 10^20"); },
     "(upper"},
    {"ratio", "a logarithm far out",
     [](C& c) { replace(c.model.text, "3 / (x + 1)", "3 / (x + 1) + log(x + 1) / 10^20"); }, "(upper"},
    {"ratio", "an exponential", [](C& c) { replace(c.model.text, "cost = \"x\"", "cost = \"x + exp(x - 10^4)\""); },
     "between two polynomials"},
    {"ratio", "a guard that rounding decides",
     [](C& c) { replace(c.model.text, "x > 0", "x > 0 and sqrt(1 + 1e-40) == 1"); }, "irrational"},
    {"open law", "a guard on the draw", [](C& c) { replace(c.model.text, "x -= d", "x -= d * (x - d < 10^6)"); },
     "more than its moments"},
    {"open law", "a cut",
     [](C& c) {
       c.domain = {{{{5}}}, {{0, 0}, {1, 1}}};
     },
     "an open law changes"},
    {"open law", "a claimed jump", [](C& c) { c.constants["jump"] = 100; }, "jumps that scale"},
    {"open law", "degree", [](C& c) { add_to(c.functions["upper"], (x0 * x0 * x0 * x0).scaled(number("1e-20"))); },
     "degree is too high"},
    {"open law", "a mean that grows",
     [](C& c) { replace(c.model.text, "poisson(1.5)", "poisson(1.5 + max(x - 10^6, 0))"); }, ""},
    {"tails", "a state that only a tail reaches",
     [](C& c) { replace(c.model.text, "min(d, 5)", "if(d == 70, 9, min(d, 5))"); }, "tail of a draw"},
    {"tails", "a price that only a tail pays",
     [](C& c) { replace(c.model.text, "do =", "cost = '1e80 * (d > 40)', do ="); }, wider},
    {"true laws", "a tail that ends elsewhere",
     [](C& c) { replace(c.model.text, "min(d, 2)", "if(d > 12, 1, min(d, 2))"); }, "drift the wrong way"},
    {"true laws", "a draw with no last effect", [](C& c) { replace(c.model.text, "min(d, 2)", "mod(d, 3)"); },
     "finitely many cells"},
    {"moment", "none", [](C& c) { c.functions.erase("moment"); }, "unbounded"},
    {"moment", "too small", [](C& c) { c.functions["moment"] = {x0.scaled(number("0.99"))}; }, "(moment, "},
    {"moment", "with no floor", [](C& c) { c.functions["moment"] = {-x0}; }, "moment is bounded below"},
    {"measure", "measure", [](C& c) { c.measure = "x"; }, ""},
    {"measure", "no measure", [](C& c) { c.measure.clear(); }, ""},
    {"measure", "a function with no ceiling",
     [](C& c) { add_to(c.functions["lower"], (x0 * x0 * x0).scaled(number("1e-20"))); }, "bounded above"},
    {"optimum", "lower value", [](C& c) { c.tables["lower"][1] += 0.01; }, wider},
    {"optimum", "lower value on the rim", [](C& c) { c.tables["lower"].back() += 10; }, wider},
    {"optimum", "upper value", [](C& c) { c.tables["upper"][1] -= 0.01; }, wider},
    {"optimum", "huge value", [](C& c) { c.tables["upper"][1] = 1e300; }, "too large or too small"},
    {"optimum", "value not a number", [](C& c) { c.tables["lower"][1] = std::nan(""); }, "malformed"},
    {"optimum", "function below table", [](C& c) { add_to(c.functions["upper"], Polynomial(-1'000'000)); },
     "rises above"},
    {"optimum", "function that falls", [](C& c) { add_to(c.functions["upper"], x0.scaled(-1) * x0 * x0); },
     "rises above"},
    {"optimum", "function of no variable", [](C& c) { add_to(c.functions["upper"], Polynomial::variable(1)); },
     "bad variable"},
    {"optimum", "level outside", [](C& c) { c.constants["upper outside"] = -1'000'000; }, "(upper)"},
    {"optimum", "floor", [](C& c) { c.constants["upper floor"] = -1'000'000; }, "bounded below"},
    {"optimum", "closed set", close_too_soon, "leaves the closed set"},
    {"optimum", "no closed set", [](C& c) { c.domain.pieces.clear(); }, "leaves the table"},
    {"optimum", "no states", [](C& c) { c.space = nullptr; }, "no table"},
    {"optimum", "state left out",
     [](C& c) {
       c.space = std::make_shared<StateSpace>(c.space->lines(), std::vector<StateSpace::Segment>{{0, {0, 3}}});
     },
     "misses a state"},
    {"optimum", "best policy", [](C& c) { c.best_policy = rule("fast"); }, ""},
    {"optimum", "class", [](C& c) { c.threshold = 100, c.fallback = rule("fast"); }, ""},
    {"optimum", "lower claim", [](C& c) { c.claimed.cost.lower = c.claimed.cost.upper; }, wider},
    {"optimum", "upper claim", [](C& c) { c.claimed.cost.upper = c.claimed.cost.lower; }, wider},
    {"optimum", "infinite claim", [](C& c) { c.claimed.infinite = true; }, "infinite"},
    {"optimum", "drift claim", [](C& c) { c.claimed.drift_refuted = true; }, "drift"},
    {"optimum", "Lyapunov function", [](C& c) { c.lyapunov = "x^2"; }, "not about one"},
    {"optimum", "model", [](C& c) { replace(c.model.text, "x + 2", "2 * x + 2"); }, ""},
    {"optimum", "model far out", [](C& c) { replace(c.model.text, "x + 2", "x * (x < 10^9) + 2"); }, ""},
    {"optimum", "model cut", [](C& c) { c.model.text.resize(30); }, "test.toml"},
    {"optimum", "model with a root", [](C& c) { replace(c.model.text, "0.5", "'sqrt(0.26)'"); }, ""},
    {"optimum", "settings", [](C& c) { c.settings = {"arrival=0.49"}; }, ""},
    {"values", "policy", [](C& c) { c.policy = rule("fast"); }, ""},
    {"values", "no policy", [](C& c) { c.best_policy = std::exchange(c.policy, ""); }, "under a given policy"},
    {"values", "policy and class", [](C& c) { c.threshold = 1, c.fallback = rule("slow"); }, "both"},
    {"values", "time", [](C& c) { c.tables["time"][3] = 0; }, "hit again"},
    {"values", "state", [](C& c) { c.at = {{4}}; }, "relative values"},
    {"values", "state beyond the box", [](C& c) { c.at = {{1'000'000}}; }, "not in the table"},
    {"values", "claim", [](C& c) { c.claimed.at[0].lower = 12.001; }, "relative values"},
    {"gains", "lower gain", [](C& c) { c.tables["lower gains"][0] += 0.1; }, "wrong way"},
    {"gains", "upper gain", [](C& c) { c.tables["upper gains"][0] -= 0.1; }, "wrong way"},
    {"gains", "all lower gains", [](C& c) { c.tables["lower gains"].assign(4, 2); }, wider},
    {"gains", "settings", [](C& c) { c.settings = {"rent=[9,1.5,1,4]"}; }, wider}};

const std::vector<Alteration> of_polynomial_bounds{
    {"polynomials", "lower function", [](C& c) { add_to(c.functions["lower"], x0 * x0); }, "(lower)"},
    {"polynomials", "upper function", [](C& c) { add_to(c.functions["upper"], -x0); }, "(upper)"},
    {"polynomials", "function of high degree", [](C& c) { c.functions["lower"] = {-x0 * x0 * x0}; }, "the cost grows"},
    {"polynomials", "lower level", [](C& c) { c.constants["lower"] += number("1e-30"); }, "(lower)"},
    {"polynomials", "upper level", [](C& c) { c.constants["upper"] -= number("1e-30"); }, "(upper)"},
    {"polynomials", "cost slope", [](C& c) { c.constants["cost slope"] = 0; }, "not shown to grow"},
    {"polynomials", "closed set", close_too_soon, "leaves the closed set"},
    {"polynomials", "policy", [](C& c) { c.policy = rule("fast"); }, "(upper)"},
    {"polynomials", "unknown policy", [](C& c) { c.policy = R"({"kind": "unknown"})"; }, ""},
    {"polynomials", "claim", [](C& c) { c.claimed.cost.lower = std::nextafter(1.0, 2.0); }, wider},
    {"polynomials", "model", [](C& c) { replace(c.model.text, "1 + fast", "2 + fast"); }, "(lower)"},
    {"polynomials", "settings", [](C& c) { c.settings = {"arrival=0.6"}; }, "(upper)"}};

const std::vector<Alteration> of_instability{
    {"growth", "function", [](C& c) { c.functions["escape"] = {Polynomial(1)}; }, "(escape)"},
    {"growth", "function above the cost", [](C& c) { add_to(c.functions["escape"], x0); }, "escape costs"},
    {"growth", "helper", [](C& c) { add_to(c.functions["escape helper"], x0 * x0); }, "bounded above"},
    {"growth", "square", [](C& c) { c.functions["square"] = {x0}; }, "square is above"},
    {"growth", "rest", [](C& c) { c.functions["rest"] = {-x0 * x0}; }, "bounded below"},
    {"growth", "drift", [](C& c) { c.constants["escape"] = number("0.51"); }, "(escape)"},
    {"growth", "no drift", [](C& c) { c.constants["escape"] = 0; }, "not positive"},
    {"growth", "square rate", [](C& c) { c.constants["square rate"] *= number("0.9"); }, "(square)"},
    {"growth", "rest share", [](C& c) { c.constants["rest share"] *= number("0.9"); }, "(rest)"},
    {"growth", "closed set", close_too_soon, "leaves the closed set"},
    {"growth", "policy", [](C& c) { c.policy = rule("fast"); }, "(escape)"},
    {"growth", "every policy", [](C& c) { c.policy = ""; }, "(escape, action 1)"},
    {"growth", "claim", [](C& c) { c.claimed.growth.lower = 0.501; }, wider},
    {"growth", "finite claim", [](C& c) { c.claimed.cost.upper = 10; }, wider},
    {"growth", "model", [](C& c) { replace(c.model.text, "x + 2", "2"); }, "escape costs"},
    {"growth", "settings", [](C& c) { c.settings = {}; }, "(escape)"},
    {"critical", "function", [](C& c) { c.functions["spread"] = {x0}; }, "(spread)"},
    {"critical", "no drift", [](C& c) { c.constants["spread"] = 0; }, "not positive"},
    {"critical", "claim", [](C& c) { c.claimed.growth.lower = 1e-9; }, wider},
    {"critical", "model", [](C& c) { replace(c.model.text, "x + 2", "2"); }, "the cost grows"},
    {"critical", "settings", [](C& c) { c.settings = {"arrival=0.999999"}; }, "(spread)"},
    {"trap", "path with a gap", [](C& c) { c.path.erase(c.path.begin() + 1); }, "cannot happen"},
    {"trap", "path from elsewhere", [](C& c) { c.path.erase(c.path.begin()); }, "does not begin"},
    {"trap", "path cut short", [](C& c) { c.path.resize(3); }, "misses the trap"},
    {"trap", "no trap", [](C& c) { c.trap.pieces.clear(); }, ""},
    {"trap", "every policy", [](C& c) { c.policy = ""; }, "may avoid it"},
    {"trap", "least cost", [](C& c) { c.constants["least cost"] = -1; }, "bounded below"},
    {"trap", "claim", [](C& c) { c.claimed.growth.lower = 0.1; }, wider},
    {"trap", "model", [](C& c) { replace(c.model.text, "(x < 1000)", "1"); }, "leaves the closed set"}};

const std::vector<Alteration> of_drifts{
    {"drift", "function", [](C& c) { c.lyapunov = "q[1] + q[2]"; }, "(drift)"},
    {"drift", "no function", [](C& c) { c.lyapunov = ""; }, "no Lyapunov function"},
    {"drift", "epsilon", [](C& c) { c.claimed.epsilon = c.constants["epsilon"] *= number("1.001"); }, "(drift)"},
    {"drift", "no epsilon", [](C& c) { c.claimed.epsilon = c.constants["epsilon"] = 0; }, "not positive"},
    {"drift", "constant", [](C& c) { c.claimed.constant = c.constants["constant"] = 0; }, "(drift)"},
    {"drift", "closed set", close_too_soon, "(closed)"},
    {"drift", "policy", [](C& c) { c.policy = rule("uniform"); }, "(drift)"},
    {"drift", "claim", [](C& c) { c.claimed.epsilon = 1; }, "the drift that it claims"},
    {"drift", "model", [](C& c) { replace(c.model.text, "q[i] += 1", "q[i] += 2"); }, ""},
    {"drift", "settings", [](C& c) { c.settings = {"arrival=[0.21,0.1]"}; }, "(drift)"},
    {"witness", "function", [](C& c) { c.lyapunov = "-x^2"; }, "falls along the ray"},
    {"witness", "path with a gap", [](C& c) { c.path.erase(c.path.begin() + 1); }, "cannot happen"},
    {"witness", "path from elsewhere", [](C& c) { c.path.erase(c.path.begin()); }, "does not begin"},
    {"witness", "stride from elsewhere",
     [](C& c) {
       c.stride = {{50}, {51}};
     },
     "does not go on"},
    {"witness", "stride too long",
     [](C& c) {
       c.stride = {c.path.back(), {c.path.back()[0] + 2}};
     },
     "cannot happen"},
    {"witness", "stride that returns", [](C& c) { c.stride.push_back(c.stride.front()); }, "does not leave"},
    {"witness", "stride inward", [](C& c) { std::ranges::reverse(c.stride), c.path.push_back(c.stride[0]); },
     "leaves its cell"},
    {"witness", "policy", [](C& c) { c.policy = rule("fast"); }, "falls along the ray"},
    {"witness", "unknown policy", [](C& c) { c.policy = R"({"kind": "unknown"})"; }, "known exactly"},
    {"witness", "claim", [](C& c) { c.claimed.infinite = true; }, "infinite"},
    {"witness", "model far out", [](C& c) { replace(c.model.text, "1 + fast", "1 + (x > 10^9)"); }, "leaves its cell"},
    {"witness", "settings", [](C& c) { c.settings = {}; }, "falls along the ray"}};

INSTANTIATE_TEST_SUITE_P(CheckBounds, AlteredCertificate, testing::ValuesIn(of_bounds), NamedAfterParameter());
INSTANTIATE_TEST_SUITE_P(CheckPolynomialBounds, AlteredCertificate, testing::ValuesIn(of_polynomial_bounds),
                         NamedAfterParameter());
INSTANTIATE_TEST_SUITE_P(CheckInstability, AlteredCertificate, testing::ValuesIn(of_instability),
                         NamedAfterParameter());
INSTANTIATE_TEST_SUITE_P(CheckDrift, AlteredCertificate, testing::ValuesIn(of_drifts), NamedAfterParameter());

/// The verdict once `alter` has been applied to each node of the proof of a drift.
std::string verdict_with_nodes(const std::function<void(ProofNode&)>& alter) {
  Certificate certificate = sound("drift");
  std::ranges::for_each(certificate.proofs.at("drift"), alter);
  return verdict_on(certificate);
}

TEST(CheckProof, NeedsItsMultipliers) {
  const auto scaled_by = [](int factor) {
    return verdict_with_nodes([factor](ProofNode& node) {
      for (Multipliers& multipliers : node.multipliers) {
        for (Polynomial& p : multipliers) p = p.scaled(factor);
      }
    });
  };
  EXPECT_EQ(scaled_by(1), "valid");
  EXPECT_THAT(scaled_by(0), HasSubstr("not shown"));
  EXPECT_THAT(scaled_by(1000), HasSubstr("not shown"));
  EXPECT_THAT(scaled_by(-1), HasSubstr("a multiplier is negative"));
}

TEST(CheckProof, NeedsItsSplits) {
  const auto with_splits = [](void (*alter)(foster::Test&)) {
    return verdict_with_nodes([alter](ProofNode& node) {
      if (node.split) alter(*node.split);
    });
  };
  EXPECT_THAT(with_splits([](foster::Test& split) { split.threshold += 1; }), HasSubstr("(drift)"));
  EXPECT_THAT(with_splits([](foster::Test& split) { split.form.terms[0].variable = 99; }), HasSubstr("bad variable"));
  EXPECT_THAT(with_splits([](foster::Test& split) { split.threshold = Int(1) << 62; }), HasSubstr("malformed"));
}

/// The residual of this h is negative, which would show that an overloaded queue costs at most 0.
TEST(CheckHypothesis, AnUpperFunctionIsBoundedBelow) {
  Certificate certificate = draft(queue({"arrival=1.5"}), Theorem::polynomial_bounds);
  certificate.policy = rule("slow");
  certificate.functions["upper"] = {-x0 * x0};
  certificate.constants.insert({{"upper", 0}, {"upper floor", 1'000'000}});
  certificate.claimed.cost.upper = 0;
  EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("upper is bounded below"));
}

/// The exponentials in the cost make the rates share a simplex, at one corner of which nothing is born.
TEST(CheckHypothesis, FastShiftsBalanceAtEveryCorner) {
  Certificate certificate = draft(continuous(R"toml(cost = "sum(i in 1..5, exp(-i * x))"
    state.x = { min = 1, start = 1 }
    event = [{ rate = "x^2 * exp(-1000 / x)", do = "x += 1" },
             { when = "x > 1", rate = "x^2 * (3 - 2.9 * exp(-900 / x))", do = "x -= 1" }])toml"),
                                  Theorem::polynomial_bounds);
  certificate.claimed.cost.upper = 10;
  EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("(closed)"));
}

/// The kink in the cost bounds x on the cell of the start, where the law is then rounded and not open.
TEST(CheckHypothesis, ALawIsChargedForItsTailWhereverItIsRounded) {
  Certificate certificate = draft(continuous(R"toml(cost = "max(x - 2, 0)"
    state.x = { min = 0, start = 1 }
    event = [{ rate = 1, draw = "d ~ poisson(x)", cost = "1e40 * (d > 25)", do = "x += 0" }])toml"),
                                  Theorem::polynomial_bounds);
  certificate.domain = {{{{1, 2}}}, {{1, 0}}};
  certificate.policy = rule("uniform");
  certificate.functions["upper"] = {Polynomial()};
  certificate.constants = {{"upper", 0}, {"upper floor", 0}};
  certificate.claimed.cost.upper = 0;
  EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("(upper)"));
}

TEST(CheckHypothesis, ARuleReadsNoRoundedAllow) {
  Certificate certificate = sound("values");
  certificate.model.text = "allow = 'exp(-1000 * fast) > 0'\n" + certificate.model.text;
  EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("`allow` may be irrational"));
}

TEST(CheckHypothesis, TheChainDoesNotExplode) {
  Certificate certificate = draft(named_model("explosive"), Theorem::polynomial_bounds);
  certificate.claimed.cost.upper = 1;
  EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("(closed)"));
}

/// The drift of x is 1/2 at every state, and yet the chain has a stationary law.
TEST(CheckHypothesis, ADriftAveragesToZeroOnlyUnderBoundedJumps) {
  const Model model = discrete(R"toml(cost = "x"
    state.x = { min = 0 }
    event = [{ outcomes = [{ probability = 0.5, do = "x = 2 * x + 1" }, { probability = 0.5, do = "x = 0" }] }])toml");
  Certificate certificate = draft(model, Theorem::unstable);
  certificate.functions["spread"] = {x0};
  certificate.constants.insert({{"spread", number("1/2")}, {"cost slope", 1}, {"cost floor", 0}});
  certificate.claimed.infinite = true;
  EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("unbounded"));
}

/// Batches of 30 or more are turned away, so the load is just below 1. With the law's tail cut off, it is exactly 1.
TEST(CheckHypothesis, TheTailOfADrawCountsAtEveryScale) {
  const Model model = continuous(R"toml(cost = "x"
    state.x = { min = 0 }
    event = [{ rate = 1, draw = "d ~ poisson(0.01)", do = "x += d * (d < 30)" },
             { when = "x > 0", rate = 0.01, do = "x -= 1" }])toml");
  for (const char* scale : {"1", "1e-400"}) {
    Certificate certificate = draft(model, Theorem::unstable);
    certificate.functions["spread"] = {(x0 * x0).scaled(number(scale))};
    certificate.constants.insert({{"spread", number(scale) / 200}, {"cost slope", number("1/2")}, {"cost floor", 1}});
    certificate.claimed.infinite = true;
    EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("(spread")) << scale;
  }
}

/// The server is down under one observation of eight, whatever the policy, and the drift of x^2 falls.
TEST(CheckHypothesis, AWitnessDoesNotPickTheObservation) {
  const Model model = discrete(R"toml(cost = "x + a + 2 * o"
    state.x = { min = 0 }
    observe.o = { probabilities = [0.125, 0.125, 0.125, 0.125, 0.125, 0.125, 0.125, 0.125] }
    decision.a = { min = 0, max = 1 }
    event = [{ when = "x > 0 and o > 0", probability = 0.5, do = "x -= 1" }, { probability = 0.2, do = "x += 1" }])toml");
  Certificate certificate = draft(model, Theorem::no_drift);
  certificate.lyapunov = "x^2";
  certificate.path = {{0}, {1}, {2}};
  certificate.stride = {{2}, {3}};
  certificate.claimed.drift_refuted = true;
  EXPECT_THAT(verdict_on(certificate), HasSubstr("too many choices"));
}

/// The chain stays at its start and pays the action that the policy takes.
Certificate standing_still(const std::string& policy) {
  const Model model = discrete(R"toml(cost = "a"
    state.s = { min = 0, max = 100_000_000_000_000, start = 100_000_000_000_000 }
    decision.a = { min = 0, max = 1 }
    event = [{ do = "s += 0" }]
    policy.mine.)toml" + policy);
  Certificate certificate = draft(model, Theorem::bounds);
  const Range only{model.start()[0], model.start()[0]};
  certificate.domain.pieces.clear();
  certificate.policy = rule("mine");
  certificate.space = std::make_shared<StateSpace>(LineNumbers({only}, 0), std::vector<StateSpace::Segment>{{0, only}});
  certificate.tables = {{"lower", {0}}, {"upper", {0}}};
  return certificate;
}

TEST(CheckRounding, WeightsThatUnderflowAreRefused) {
  EXPECT_TRUE(interval_holds(conclude(standing_still("weight = '1 + 0.4 * a'")).cost, 1.4 / 2.4, 0));
  Certificate certificate = standing_still("weight = '(1 + 0.4 * a) / 2^1074'");
  certificate.claimed.cost.upper = 0.51;
  EXPECT_THAT(verdict_on(certificate), HasSubstr("too small"));
}

TEST(CheckRounding, ScoresThatUnderflowAreComparedExactly) {
  EXPECT_TRUE(interval_holds(conclude(standing_still("minimize = 'if(a, 1 / 10^320, s / 10^330)'")).cost, 1));
}

/// The two ways to empty the buffer are equally fast, so the first is taken and the cost is 3/5.
TEST(CheckRounding, ALawDoesNotBreakATie) {
  for (const char* first : {"first=0", "first=1"}) {
    const Model model = continuous(R"toml(cost = "x + a"
      parameters.first = 0
      state.x = { min = 0, max = 1 }
      decision.a = { min = 0, max = 1 }
      event = [{ when = "x == 0", rate = 1, do = "x = 1" },
               { when = "a == first", rate = 1, draw = "d ~ geometric(1/3)", do = "x = max(x - d, 0)" },
               { when = "a != first", rate = "2/3", do = "x = 0" }])toml",
                                   {first});
    for (const char* policy : {"maxweight", "greedy"}) {
      const Solution solution = solved(model, {policy});
      EXPECT_TRUE(solution.status != Status::certified || interval_holds(solution.cost, 0.6)) << first << policy;
    }
  }
}

TEST(CheckRounding, ScoresThatNeedOnlyTheMeanOfADrawAreExact) {
  const Model model = discrete(R"toml(cost = "x"
    state.x = { min = 0 }
    decision.on = { min = 0, max = 1 }
    event = [{ draw = "d ~ poisson(0.5)", do = "x = max(x - on, 0) + d" }])toml");
  for (const char* policy : {"maxweight", "greedy"}) EXPECT_TRUE(is_certified(solved(model, {policy}), 0.75));
}

TEST(CheckPolicy, ATableCannotBearTheNameOfARule) {
  Certificate certificate = sound("optimum");
  certificate.policy = certificate.best_policy;
  certificate.claimed.cost.lower.reset();
  ASSERT_EQ(verdict_with_new_proofs(certificate), "valid");
  replace(certificate.policy, "{", R"({"name": "fast", )");
  EXPECT_THAT(verdict_with_new_proofs(certificate), HasSubstr("bears a name"));
}

class CheckFile : public testing::Test {
 protected:
  std::string text = read_file(FOSTER_TEST_DATA "/formats/certificate-1.json");

  static std::string error_of(const std::string& file) {
    return input_error([&] { return read_certificate({"saved", file}); });
  }
  /// Why the file is rejected once the part at a JSON pointer has this value.
  std::string verdict_with(const std::string& pointer, const json& value) const try {
    json file = json::parse(text);
    file.at(json::json_pointer(pointer)) = value;
    return verdict_on(read_certificate({"saved", file.dump()}));
  } catch (const Rejected& error) {
    return error.what();
  }
};

TEST_F(CheckFile, OfVersionOneStaysValid) {
  const Certificate certificate = read_certificate({"saved", text});
  EXPECT_NO_THROW(check_certificate(certificate));
  EXPECT_TRUE(interval_holds(certificate.claimed.cost, 1));
  EXPECT_TRUE(interval_holds(certificate.claimed.at.at(0), 6));
}

TEST_F(CheckFile, OfVersionTwoStaysValid) {
  const Certificate certificate =
      read_certificate({"saved", read_file(FOSTER_TEST_DATA "/formats/certificate-2.json")});
  EXPECT_NO_THROW(check_certificate(certificate));
  EXPECT_TRUE(interval_holds(certificate.claimed.cost, 0.75, 1e-11));
}

/// There greedy priced the next state by this slot's observation, which starves a queue.
TEST_F(CheckFile, OfVersionOneKeepsTheGreedyThatItWasAbout) {
  Certificate certificate =
      read_certificate({"saved", read_file(FOSTER_TEST_DATA "/formats/certificate-1-greedy.json")});
  EXPECT_EQ(verdict_on(certificate), "valid");
  certificate.policy = rule("greedy");
  EXPECT_NE(verdict_with_new_proofs(certificate), "valid");
}

TEST_F(CheckFile, CutAnywhereSaysSo) {
  for (std::size_t length = 0; length < text.rfind('}'); length += 37)
    EXPECT_THAT(error_of(text.substr(0, length)), HasSubstr("saved is not a certificate, or is cut short"));
}

TEST_F(CheckFile, OfANewerVersionSaysSo) {
  replace(text, "\"version\": 1", "\"version\": 3");
  EXPECT_EQ(error_of(text), "saved has format version 3, and this foster reads versions 1 to 2");
}

TEST_F(CheckFile, OfAnotherKindSaysSo) {
  EXPECT_EQ(error_of(R"({"format": "foster-policy", "version": 1})"), "saved is not a certificate");
  EXPECT_EQ(error_of("[]"), "saved is not a certificate");
}

TEST_F(CheckFile, WithAMalformedPartIsRejected) {
  EXPECT_THAT(verdict_with("/theorem", "magic"), HasSubstr("theorem is unknown"));
  EXPECT_THAT(verdict_with("/constants/jump", "1/0"), HasSubstr("number is malformed"));
  EXPECT_THAT(verdict_with("/functions/upper/0", 3), HasSubstr("polynomial is malformed"));
  EXPECT_THAT(verdict_with("/domain/pieces", {0, 0}), HasSubstr("out of order"));
  EXPECT_THAT(verdict_with("/domain/pieces", {0, 7}), HasSubstr("not in the grid"));
  EXPECT_THAT(verdict_with("/states/axis", 1), HasSubstr("states are malformed"));
  EXPECT_THAT(verdict_with("/states/segments", json::array()), HasSubstr("misses the start"));
  EXPECT_THAT(verdict_with("/claim", nullptr), HasSubstr("missing or malformed"));
}

}  // namespace
}  // namespace foster
