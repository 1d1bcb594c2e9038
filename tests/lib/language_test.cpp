// The model language, through both of its interpreters: the exact solver and the simulator.
#include "tests/support.hpp"

namespace foster {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

void expect_cost(const Model& model, double expected, const std::string& policy = "uniform") {
  SCOPED_TRACE(model.source.text);
  EXPECT_TRUE(has_cost(solved(model, {policy}), expected));
  EXPECT_TRUE(interval_holds(simulated(model, {policy}, 20'000).cost, expected));
}

using Values = std::initializer_list<std::pair<const char*, double>>;

/// Checks expressions in x = 3, first as a parameter, which the reader folds, and then as the state.
void expect_values(Values values) {
  for (const auto& [text, expected] : values) {
    for (const char* x : {"parameters.x = 3\nstate.s = { min = 0, max = 0 }", "state.x = { min = 0, start = 3 }"}) {
      const Model model =
          discrete(fmt::format("cost = '{}'\nparameters.v = [5, 7, 9]\nparameters.m = [[1, 2], [3, 4]]\n{}", text, x));
      EXPECT_TRUE(has_cost(solved(model), expected, 1e-12)) << text << " with " << x;
      EXPECT_TRUE(is_near(simulated(model, {}, 1).cost.value, expected, 1e-12)) << text << " with " << x;
    }
  }
}

TEST(Expressions, FollowPythonsPrecedence) {
  expect_values({{"1 + x * 2", 7},  {"-x^2", -9},      {"2^x^2", 512},     {"2^-x", 0.125},     {"2^-x * 8", 1},
                 {"(-x)^2", 9},     {"10 - x - 2", 5}, {"12 / x / 2", 2},  {"12 / x * 2", 8},   {"- -x", 3},
                 {"not x == 4", 1}, {"not x - 3", 1},  {"not x and 0", 0}, {"x or 0 and 0", 1}, {"1 + x > 3", 1},
                 {"5 > x > 2", 1},  {"1 < x < 2", 0},  {"x == 3 != 3", 0}, {"x <= 3", 1},       {"x >= 4", 0}});
}

TEST(Expressions, TreatAnythingButZeroAsTrueAndTrueAsOne) {
  expect_values({{"x and 5", 1}, {"0 or -x", 1}, {"not x / 7", 0}, {"if(x / 7, 4, 5)", 4}, {"any(i in 1..1, x)", 1}});
}

TEST(Expressions, HaveEveryFunction) {
  expect_values({{"min(x, 2, 8)", 2},
                 {"max(x, 2)", 3},
                 {"abs(1 - x)", 2},
                 {"sign(1 - x)", -1},
                 {"sign(x - 3)", 0},
                 {"floor(-x / 2)", -2},
                 {"mod(-x, 5)", 2},
                 {"mod(x, -2)", -1},
                 {"mod(x, 0.8)", 0.6},
                 {"sqrt(x)", std::sqrt(3)},
                 {"exp(x)", std::exp(3)},
                 {"log(x)", std::log(3)},
                 {"(x + 1)^1.5", 8}});
}

TEST(Expressions, ReduceOverRanges) {
  expect_values({{"sum(i in 1..3, x * i)", 18},
                 {"sum(i in 1..3, j in i..3, x)", 18},
                 {"sum(i in 2..1, x)", 0},
                 {"all(i in 1..3, i <= x)", 1},
                 {"all(i in 1..3, i < x)", 0},
                 {"all(i in 1..0, 0)", 1},
                 {"any(i in 1..3, i > x)", 0},
                 {"min(i in -1..1, i * x)", -3},
                 {"max(i in 1..3, v[i] - x)", 6},
                 {"sum(v)", 21},
                 {"max(m[x - 2])", 2}});
}

TEST(Expressions, IndexFromOne) {
  expect_values({{"v[1]", 5}, {"v[x]", 9}, {"m[x - 1][x - 2]", 3}, {"v[m[1][x - 1]]", 7}, {"[4, 5, 6][x]", 6}});
}

TEST(Expressions, EvaluateOnlyWhatTheyNeed) {
  expect_values({{"if(x == 3, 2, 1 / (x - 3))", 2},
                 {"x == 3 or log(x - 3)", 1},
                 {"x < 3 and v[x + 1]", 0},
                 {"if(x > 3, sqrt(-x), 4)", 4},
                 {"4 < x < 1 / (x - 3)", 0},
                 {"any(i in 3..4, v[i] > x)", 1}});
}

TEST(Expressions, TakeDecimalsExactly) {
  expect_values({{"0.3 * 8 == 0.8 * x", 1},
                 {"0.1 * x == 0.3", 1},
                 {"0.1 * x > 0.3", 0},
                 {"floor(0.7 * x / 0.7)", 3},
                 {"floor(0.3 / 0.1 + x)", 6},
                 {"sign(0.1 * x - 0.3)", 0},
                 {"if(0.1 * x - 0.3, 1, 2)", 2}});
  expect_cost(discrete("cost = 'p + q == 0.3'\nparameters = { p = 0.1, q = 2_0e-2 }\nstate.x = {}"), 1);
}

TEST(Expressions, TellApartNumbersThatRoundToOneDouble) {
  expect_values(
      {{"1 / x == 0.3333333333333333", 0}, {"x + 1e-20 > x", 1}, {"floor(x - 1e-20)", 2}, {"x^40 + 1 > x^40", 1}});
}

TEST(Variables, StartAtTheValueNearestZeroUnlessTold) {
  const Model model = discrete(R"(cost = 0
    [state]
    z = {}
    b = { min = 2 }
    a = { max = -4 }
    m = { size = [2, 2], min = 0, start = "10 * i + j" })");
  EXPECT_EQ(model.start(), (Point{0, 2, -4, 11, 12, 21, 22}));
  EXPECT_EQ(parse_state(model, "m=[[1,2],[3,4]]; z=-1", "--at"), (Point{-1, 2, -4, 1, 2, 3, 4}));
  EXPECT_THAT(input_error([&] { return parse_state(model, "b=1", "--at"); }), StartsWith("--at:1:3: 1 is outside"));
}

TEST(Decisions, TiesGoToTheFirstActionInFileOrder) {
  const Model model = discrete(R"(cost = "10 * z + a"
    state.x = {}
    decision = { z = { min = 0, max = 1 }, a = { min = 0, max = 1 } }
    policy.either.maximize = "z != a"
    policy.up.maximize = 'if(z, 0.1 * 3, 0.3)'
    policy.down.minimize = 'if(z, 0.3 * 8, 0.8 * 3)'
    policy.mixed.weight = "1 + 2 * z")");
  expect_cost(model, 1, "either");
  expect_cost(model, 0, "up");
  expect_cost(model, 0, "down");
  expect_cost(model, 8, "mixed");
}

TEST(Decisions, SeeTheObservationsAndRespectAllow) {
  const Model model = discrete(R"(cost = "a"
    allow = "a >= o[1] + o[2]"
    state.x = {}
    observe.o = { size = 2, probabilities = ["1 - i / 4", "i / 4"] }
    decision.a = { min = 0, max = 2 })");
  expect_cost(model, 0.75, "optimal");
  expect_cost(model, (0.75 + 2) / 2, "uniform");
}

TEST(Decisions, GreedyValuesAStateAtItsCheapestAllowedAction) {
  const Model model = discrete(R"(cost = "c[s][a]"
    allow = "s != 3 or a != 1"
    parameters.c = [[5, 5, 5], [9, 2, 9], [0, 4, 4]]
    state.s = { min = 1, max = 3 }
    decision.a = { min = 1, max = 3 }
    event = [{ do = "s = a" }])");
  expect_cost(model, 2, "greedy");
}

TEST(Events, RunInOrderAfterTheCostIsCharged) {
  expect_cost(discrete(R"(cost = "x + 1000 * y"
    state = { x = {}, y = {} }
    event = [{ do = "x = 1; y = x + 1" }, { for = "i in 1..2, j in 1..2", do = "x = 2 * x + 2 * i - j" },
             { cost = "100000 * y", do = "y -= 1" }])"),
              32 + 1000 + 200000);
}

TEST(Events, FireIndependentlyWhileOutcomesExcludeEachOther) {
  const std::string head = "cost = 'x == 2'\nstate.x = { min = 0, max = 2 }\nevent = [{ do = 'x = 0' }, ";
  expect_cost(discrete(head + "{ for = 'i in 1..2', probability = 0.4, do = 'x += 1' }]"), 0.16);
  expect_cost(discrete(head + "{ probability = 0.5, cost = 10, outcomes = [{ probability = 0.4, do = 'x += 1' }, "
                              "{ probability = 0.2, do = 'x += 1', cost = 5 }] }]"),
              5.5);
}

TEST(Events, CostTheirRateTimesTheirPrice) {
  expect_cost(continuous(R"(cost = 1
    state.x = { min = 0, max = 1 }
    event = [{ rate = 3, cost = 2 }, { rate = "1 + 2 * x", do = "x = 1 - x", cost = "4 * x" }])"),
              1 + 6 + 3);
}

/// The discounted length of a queue that starts empty is r / ((1 - r) alpha), where r is the smaller root of
/// service r^2 - (arrival + service + alpha) r + arrival. Here the three are 2, 1 and 1.
TEST(Events, ARestartGivesTheDiscountedCostTimesTheDiscountRate) {
  const double root = 2 - std::sqrt(2.0);
  expect_cost(continuous(R"(cost = "x"
    state.x = { min = 0 }
    event = [{ rate = 2, do = "x += 1" }, { when = "x > 0", rate = 1, do = "x -= 1" }, { rate = 1, do = "x = 0" }])"),
              root / (1 - root));
}

TEST(Events, CheckRangesOnlyOnceAllUpdatesAreDone) {
  expect_cost(discrete("cost = 'x'\nstate.x = { min = 0, max = 1 }\nevent = [{ do = 'x += 5; x = 6 - x' }]"), 0.5);
}

TEST(Events, DrawFromEveryLaw) {
  struct Law {
    const char* text;
    double mean, variance;
  };
  for (const auto& [text, mean, variance] : {Law{"poisson(2.5)", 2.5, 2.5},
                                             {"poisson(300)", 300, 300},
                                             {"poisson(0)", 0, 0},
                                             {"geometric(0.25)", 3, 12},
                                             {"geometric(1)", 0, 0},
                                             {"binomial(10, 0.3)", 3, 2.1},
                                             {"binomial(200, 0.9)", 180, 18},
                                             {"binomial(4, 1)", 4, 0},
                                             {"binomial(4, 0)", 0, 0},
                                             {"[0.5, 0, 0.5]", 1, 1},
                                             {"table", 0.75, 0.1875}}) {
    const auto model = [law = text](const std::string& cost) {
      return discrete(fmt::format(
          "cost = 0\nparameters.table = [0.25, 0.75]\nstate.x = {{}}\n[[event]]\ndraw = 'd ~ {}'\ncost = '{}'", law,
          cost));
    };
    expect_cost(model("d"), mean);
    expect_cost(model(fmt::format("(d - {})^2", mean)), variance);
  }
}

TEST(Parameters, AreReplacedBeforeLaterOnesAreWorkedOut) {
  const std::string text = "cost = 'a + b[2]'\nstate.x = {}\n[parameters]\nz = 1\na = '2 * z'\nb = [0, '10 * a']";
  expect_cost(discrete(text), 22);
  expect_cost(discrete(text, {"z=2"}), 44);
  expect_cost(discrete(text, {"a='z + 1'", "z=2", "z = 4"}), 55);
  expect_cost(discrete(text, {"b=[1, 0.5]"}), 2.5);
  EXPECT_THAT(input_error([&] { return discrete(text, {"a='b[1]'"}); }), StartsWith("--set:1:4: unknown name 'b'"));
  EXPECT_THAT(input_error([&] { return discrete(text, {"z"}); }), HasSubstr("name=value"));
  EXPECT_THAT(input_error([] { return load_model("mm1", {"arival=1"}); }), HasSubstr("did you mean 'arrival'?"));
}

TEST(Catalogue, EveryModelLoadsByNameAndIsDescribed) {
  ASSERT_GE(catalogue().size(), 18);
  for (const EmbeddedFile& file : catalogue()) EXPECT_NE(load_model(std::string(file.name)).description, "");
  EXPECT_THAT(input_error([] { return load_model("two-queues"); }), HasSubstr("did you mean 'two-queue'?"));
  EXPECT_THAT(input_error([] { return load_model("absent.toml"); }), HasSubstr("cannot read absent.toml"));
}

TEST(Files, MayHaveAByteOrderMarkWindowsLineEndsAndAccents) {
  const auto text = [](const std::string& name) {
    return "\xEF\xBB\xBFparameters = { 'é' = 0.25, 'λ' = 0.5 } # café\r\ntime = 'discrete'\r\nstate.x = {}\r\n"
           "cost = '''\r\né + " +
           name + "'''\r\n";
  };
  expect_cost(model_of(text("λ")), 0.75);
  EXPECT_THAT(input_error([&] { return model_of(text("μ")); }), StartsWith("test.toml:5:5: unknown name 'μ'"));
}

TEST(Files, MayHoldSpacesPastedFromADocument) {
  expect_cost(discrete("state.x = { start = 2 }\ncost = 'x\u00a0+\u202f1\u2009'"), 3);
}

/// Each text follows `head` in a discrete model, and its `@` marks the place that the message must name.
void expect_mistakes(const std::string& head, std::initializer_list<std::pair<std::string, std::string>> mistakes) {
  for (const auto& [marked, cause] : mistakes) {
    std::string text = head + marked;
    const std::size_t mark = text.find('@');
    const auto line = 2 + std::count(text.begin(), text.begin() + std::ptrdiff_t(mark), '\n');
    const std::size_t column = mark - text.rfind('\n', mark);
    text.erase(mark, 1);
    EXPECT_THAT(input_error([&] { return discrete(text); }),
                AllOf(StartsWith(fmt::format("test.toml:{}:{}: ", line, column)), HasSubstr(cause)))
        << marked;
  }
}

TEST(Mistakes, InExpressionsNameThePlaceAndTheCause) {
  expect_mistakes("state.queue = { size = 2 }\nparameters.rate = 1\ncost = ",
                  {{"'1 + @qeue[1]'", "did you mean 'queue'?"},
                   {"'@sqr(2)'", "did you mean 'sqrt'?"},
                   {"'2 @** 3'", "written with ^"},
                   {"'1 @&& 1'", "write 'and'"},
                   {"'rate @= 1'", "written =="},
                   {"'(1 + 2@'", "expected ')'"},
                   {"'@'", "the expression ends"},
                   {"'2 @rate'", "an operator"},
                   {"'@queue'", "is an array"},
                   {"'@rate[1]'", "too many indices"},
                   {"'queue[1@, 2]'", "own brackets"},
                   {"'@mod(1)'", "takes 2 arguments"},
                   {"'sum(i in 1..@queue[1], i)'", "must be a constant"},
                   {"'sum(@i in 1..1e7, i)'", "unroll"},
                   {"@inf", "finite"},
                   {"@[1]", "not an array"}});
}

TEST(Mistakes, SignsPastedFromADocumentAreNotTakenForLetters) {
  expect_mistakes("state.x = {}\ncost = ", {{"'x@−1'", "write -"},
                                            {"'@–x'", "write -"},
                                            {"'x@≤1'", "write <="},
                                            {"'x @≥ 1'", "write >="},
                                            {"'2@×x'", "write *"}});
}

TEST(Mistakes, InDeclarationsNameThePlaceAndTheCause) {
  expect_mistakes("cost = 0\n", {{"[@stat]", "did you mean 'state'?"},
                                 {"state.x = { @mx = 1 }", "did you mean 'max'?"},
                                 {"state.x = @3", "expected a table"},
                                 {"state.x = @{ min = 2, max = 1 }", "above max"},
                                 {"state.x = { min = @0.5 }", "an integer"},
                                 {"state.x = { min = 1, start = @0 }", "outside"},
                                 {"state.x = { size = @0 }", "at least 1"},
                                 {"state.@x = { size = 251 }", "250 variables"},
                                 {"state.x = { max = @1e16 }", "at most"},
                                 {"state.@not = {}", "cannot be a name"},
                                 {"state.x = { min = 0 @max = 1 }", "expected"}});
  expect_mistakes("cost = 0\nstate.x = {}\n", {{"decision.a = @{ min = 0 }", "both min and max"},
                                               {"decision.@x = { min = 0, max = 1 }", "taken"},
                                               {"decision.@a = { size = 17, min = 0, max = 1 }", "100000 actions"},
                                               {"observe.o = { probabilities = @[0.5, 0.4] }", "sum to 0.9"},
                                               {"observe.o = { probabilities = @[1.5, -0.5] }", "negative"},
                                               {"parameters = { a = '@b', b = 1 }", "unknown name 'b'"},
                                               {"parameters.a = '@1 / 0'", "division by zero"},
                                               {"[policy.@greedy]\nweight = 1", "built-in"},
                                               {"[policy.p]\n@maximise = 1", "did you mean 'maximize'?"},
                                               {"[policy.@p]\nweight = 1\nminimize = 1", "exactly one"},
                                               {"[@event]", "[[event]]"}});
}

TEST(Mistakes, InEventsNameThePlaceAndTheCause) {
  expect_mistakes("cost = 0\nparameters.p = 1\nstate.x = {}\n[[event]]\n",
                  {{"@rate = 1", "needs continuous time"},
                   {"@probabilty = 1", "did you mean 'probability'?"},
                   {"do = '@p = 1'", "only state variables"},
                   {"do = 'x @*= 2'", "=, += or -="},
                   {"do = 'x += 1@, x += 1'", "';'"},
                   {"for = 'i @= 1..2'", "expected 'in'"},
                   {"draw = 'd ~ @poison(1)'", "did you mean 'poisson'?"},
                   {"draw = '@x ~ poisson(1)'", "its own"},
                   {"draw = 'd ~ @binomial(1)'", "binomial(n, p)"},
                   {"draw = 'd ~ poisson(1)'\nwhen = '@d > 0'", "unknown name 'd'"},
                   {"outcomes = [@{ do = 'x = 1' }]", "'probability' is missing"}});
}

TEST(Mistakes, AboutTimeNameTheCause) {
  const auto cause = [](const std::string& text) {
    return input_error([&] { return model_of("cost = 0\nstate.x = {}\n" + text); });
  };
  EXPECT_THAT(cause(""), HasSubstr("'time' is missing"));
  EXPECT_THAT(cause("time = 'continous'"), HasSubstr("did you mean 'continuous'?"));
  EXPECT_THAT(cause("time = 'continuous'\n[[event]]"), StartsWith("test.toml:4:1: the key 'rate' is missing"));
  EXPECT_THAT(cause("time = 'continuous'\n[[event]]\nprobability = 1"), HasSubstr("needs discrete time"));
  EXPECT_THAT(cause("time = 'continuous'\nobserve.o = { probabilities = [1] }"), HasSubstr("need discrete time"));
}

struct FaultyEvent {
  std::string title, keys, cause;  // the keys misbehave in the state x = 2
  std::string name() const { return title; }
};

class Faults : public testing::TestWithParam<FaultyEvent> {
 protected:
  /// x cycles through 0..period - 1. The faulty event is on line 6.
  static Model model(const std::string& guard, int period) {
    return discrete(fmt::format(R"(cost = "x"
      parameters.v = [0, 0]
      state = {{ x = {{ min = 0, max = 5 }}, y = {{ min = 0, max = 1 }} }}
      event = [
        {{ {} {} }},
        {{ do = "x = mod(x + 1, {}); y = 0" }}])",
                                guard, GetParam().keys, period));
  }
};

TEST_P(Faults, NameTheReachableStateInTheSolverAndTheSimulator) {
  const Model faulty = model("", 3);
  const auto message = AllOf(StartsWith("test.toml:6:"), HasSubstr(GetParam().cause), HasSubstr("x = 2, y = 0"));
  EXPECT_THAT(input_error([&] { return solved(faulty); }), message);
  EXPECT_THAT(input_error([&] { return simulated(faulty, {}, 100); }), message);
}

TEST_P(Faults, AreNoErrorsWhenUnreachableOrGuarded) {
  expect_cost(model("", 2), 0.5);
  EXPECT_TRUE(has_cost(solved(model("when = 'x < 2',", 3)), 1));
  EXPECT_TRUE(is_near(simulated(model("when = 'x < 2',", 3), {}, 300).cost.value, 1));
}

INSTANTIATE_TEST_SUITE_P(Language, Faults,
                         testing::ValuesIn(std::vector<FaultyEvent>{
                             {"above the max", "do = 'y = x'", "above its max of 1"},
                             {"below the min", "do = 'y = 1 - x'", "below its min of 0"},
                             {"off the integers", "do = 'y = x * (x - 1) / 4'", "off the integers"},
                             {"division by zero", "cost = '0 / (x - 2)'", "division by zero"},
                             {"logarithm of zero", "cost = '0 * log(2 - x)'", "logarithm"},
                             {"root of a negative", "cost = '0 * sqrt(1 - x)'", "square root"},
                             {"index too large", "cost = 'v[x + 1]'", "outside 1..2"},
                             {"negative probability", "probability = '1 - x'", "negative"},
                             {"probability above one", "probability = 'x'", "above 1"},
                             {"outcomes above one", "outcomes = [{ probability = 0.5 }, { probability = 'x / 3' }]",
                              "more than 1"},
                             {"table short of one", "draw = 'd ~ [0.5, 0.5 * (x < 2)]'", "do not sum to 1"},
                             {"negative mean", "draw = 'd ~ poisson(1 - x)'", "Poisson"},
                             {"binomial p above one", "draw = 'd ~ binomial(3, x)'", "binomial"}}),
                         NamedAfterParameter());

TEST(Events, WithNoChanceAreNotEvaluated) {
  const std::string head = "cost = 1\nstate.x = { min = 0 }\n[[event]]\n";
  expect_cost(continuous(head + "rate = 'x'\ndo = 'x -= 1 / x'"), 1);
  expect_cost(discrete(head + "probability = 'x'\ndo = 'x -= 1'\ncost = '1 / x'"), 1);
  expect_cost(discrete(head + "outcomes = [{ probability = 'x', do = 'x -= 1' }]"), 1);
}

TEST(Decisions, MustExistInEveryReachableState) {
  const Model model = continuous(R"(cost = 0
    allow = "x < 3"
    state.x = { min = 0 }
    decision.a = { min = 0, max = 1 }
    event = [{ rate = 1, do = "x += 1" }])");
  const auto message = AllOf(StartsWith("test.toml:3:"), HasSubstr("no decision is allowed"), HasSubstr("x = 3"));
  EXPECT_THAT(input_error([&] { return solved(model); }), message);
  EXPECT_THAT(input_error([&] { return simulated(model, {"uniform"}, 100); }), message);
}

TEST(Events, AFaultFarFromTheStartIsStillFound) {
  const Model model = continuous(R"(cost = "x"
    state.x = { min = 0 }
    event = [{ rate = "0.5 - x / 999", do = "x += 1" }, { when = "x > 0", rate = 1, do = "x -= 1" }])");
  EXPECT_THAT(input_error([&] { return solved(model); }), AllOf(HasSubstr("rate is negative"), HasSubstr("x = 500")));
}

}  // namespace
}  // namespace foster
