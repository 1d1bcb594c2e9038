// Turns the tables of a model file into a Model.
#include <algorithm>
#include <filesystem>
#include <map>

#include "lib/model/document.hpp"
#include "lib/model/limits.hpp"
#include "lib/model/load.hpp"

namespace foster {
namespace {

class Reader {
 public:
  explicit Reader(Model& model) : model_(model), scope_(model.graph) {}

  void read(const Entry& file) {
    file.require_known_version("models");
    file.allow_keys({"version", "description", "time", "cost", "allow", "parameters", "state", "observe", "decision",
                     "event", "policy"});
    if (const Entry* description = file.find("description"))
      model_.description = description->as(Entry::Kind::string).text;
    read_time(file.require("time", R"(write time = "discrete" or time = "continuous" at the top)"));
    read_parameters(section(file, "parameters"));

    const Entry& state = file.require("state", "add a [state] table, with a line such as x = { min = 0 }");
    if (state.as(Entry::Kind::table).children.empty()) state.place.fail("a model needs at least one state variable");
    for (const Entry& entry : state.children) declare(entry, model_.state, &Reader::state_variable);
    for (const Entry& entry : section(file, "observe")) declare(entry, model_.observations, &Reader::observation);
    for (const Entry& entry : section(file, "decision")) declare(entry, model_.decisions, &Reader::decision);

    model_.cost = expression(file.require("cost", R"(write cost = "..." above the first table)"));
    model_.allow = expression(file, "allow", 1);
    if (const Entry* events = file.find("event")) {
      if (events->kind != Entry::Kind::array) events->key_place.fail("write [[event]], with two pairs of brackets");
      for (const Entry& entry : events->children) read_events(entry);
    }
    for (const Entry& entry : section(file, "policy")) read_policy(entry);
  }

 private:
  static std::span<const Entry> section(const Entry& file, std::string_view key) {
    const Entry* table = file.find(key);
    return table == nullptr ? std::span<const Entry>() : table->as(Entry::Kind::table).children;
  }

  Value value(const Entry& entry) {
    if (entry.kind == Entry::Kind::string) return scope_.lower(parse_expression(entry.text, entry.place));
    if (entry.kind != Entry::Kind::array) return {expression(entry).node};
    Value array;
    for (const Entry& element : entry.children) array.elements.push_back(value(element));
    return array;
  }

  Expression expression(const Entry& entry) {
    if (entry.kind == Entry::Kind::string)
      return {scope_.number(parse_expression(entry.text, entry.place)), entry.place};
    if (entry.kind == Entry::Kind::boolean) return {model_.graph.constant(entry.text == "true" ? 1 : 0), entry.place};
    const std::optional<Rational> number = Rational::parse(entry.as(Entry::Kind::number).text);
    if (!number) entry.place.fail("the number {} is out of range", entry.text);
    return {model_.graph.constant(*number), entry.place};
  }

  Expression expression(const Entry& table, std::string_view key, int absent) {
    const Entry* entry = table.find(key);
    return entry == nullptr ? Expression{model_.graph.constant(absent), table.place} : expression(*entry);
  }

  Int integer(const Entry& entry) { return scope_.integer(expression(entry).node, entry.place); }

  void require_constant(const Value& value, const Place& place) const {
    if (!value.is_array()) scope_.require_constant(value.node, place);
    for (const Value& element : value.elements) require_constant(element, place);
  }

  void define(const Entry& entry, const Value& value, bool assignable) {
    scope_.define(entry.key, entry.key_place, value, assignable);
    model_.names.emplace_back(entry.key, value);
  }

  void read_time(const Entry& time) {
    const std::vector<std::string> kinds{"discrete", "continuous"};
    if (std::ranges::count(kinds, time.as(Entry::Kind::string).text) == 0) {
      time.place.fail("unknown kind of time '{}'{}", time.text, suggest(time.text, kinds));
    }
    model_.continuous = time.text == "continuous";
  }

  void read_parameters(std::span<const Entry> parameters) {
    std::vector<std::string> known(parameters.size());
    std::ranges::transform(parameters, known.begin(), &Entry::key);
    std::map<std::string, Entry> replacements;
    for (const std::string& setting : model_.settings) {
      if (setting.find('=') == std::string::npos) throw InputError("--set takes name=value, not '{}'", setting);
      for (Entry& entry : parse_document({"--set", setting}).children) {
        if (std::ranges::count(known, entry.key) == 0) {
          entry.key_place.fail("{} has no parameter '{}'{}", model_.name, entry.key, suggest(entry.key, known));
        }
        replacements[entry.key] = entry;
      }
    }
    for (const Entry& parameter : parameters) {
      const auto replacement = replacements.find(parameter.key);
      const Entry& given = replacement == replacements.end() ? parameter : replacement->second;
      if (given.kind == Entry::Kind::table) given.place.fail("a parameter is a number or an array, not a table");
      if (parameter.kind == Entry::Kind::array && given.kind == Entry::Kind::number)
        given.place.fail("{} is an array, so give one in brackets", parameter.key);
      const Value result = value(given);
      require_constant(result, given.place);
      define(parameter, result, false);
    }
  }

  using ReadVariable = Variable (Reader::*)(const Entry&);

  void declare(const Entry& entry, std::vector<Variable>& list, ReadVariable read_variable) {
    if (entry.kind != Entry::Kind::table)
      entry.place.fail("expected a table, as in {} = {{ min = 0, max = 3 }}", entry.key);
    std::vector<Int> lengths;
    if (const Entry* size = entry.find("size")) {
      const std::span<const Entry> parts = size->kind == Entry::Kind::array ? size->children : std::span(size, 1);
      if (parts.empty() || parts.size() > 2) size->place.fail("size is a length or a pair of lengths");
      for (const Entry& part : parts) {
        lengths.push_back(integer(part));
        if (lengths.back() < 1) part.place.fail("a size must be at least 1, not {}", lengths.back());
      }
    }
    const std::function<Value(const std::string&, std::size_t)> elements = [&](const std::string& name,
                                                                               std::size_t depth) {
      Value result;
      if (depth == lengths.size()) {
        const int next_slot = model_.draw_slot();  // the draw's slot follows all the variables declared so far
        if (next_slot >= limits::variables) {
          entry.key_place.fail("a model may have {} variables at most", limits::variables);
        }
        result.node = model_.graph.variable(next_slot);
        list.push_back((this->*read_variable)(entry));
        list.back().name = name;
        return result;
      }
      for (Int i = 1; i <= lengths[depth]; ++i) {
        scope_.with(depth == 0 ? "i" : "j", model_.graph.constant(i),
                    [&] { result.elements.push_back(elements(fmt::format("{}[{}]", name, i), depth + 1)); });
      }
      return result;
    };
    define(entry, elements(entry.key, 0), &list == &model_.state);
  }

  Range range(const Entry& entry) {
    Range result;
    if (const Entry* min = entry.find("min")) result.min = integer(*min);
    if (const Entry* max = entry.find("max")) result.max = integer(*max);
    if (result.min > result.max) entry.place.fail("min is {}, which is above max, {}", result.min, result.max);
    return result;
  }

  Variable state_variable(const Entry& entry) {
    entry.allow_keys({"size", "min", "max", "start"});
    Variable variable{.range = range(entry)};
    const Entry* start = entry.find("start");
    variable.start = start == nullptr ? variable.range.clip(0) : integer(*start);
    if (start != nullptr && !variable.range.contains(variable.start)) {
      start->place.fail("the start, {}, is outside the range of {}", variable.start, entry.key);
    }
    return variable;
  }

  Variable observation(const Entry& entry) {
    if (model_.continuous) entry.key_place.fail("observations need discrete time; make this a state variable");
    entry.allow_keys({"size", "probabilities"});
    const Entry& given = entry.require("probabilities", "give one for each of the values 0, 1, ...");
    const Value array = value(given);
    if (!array.is_array() || std::ranges::any_of(array.elements, &Value::is_array)) {
      given.place.fail("expected an array with a probability for each of the values 0, 1, ...");
    }
    Variable variable{.range = {0, Int(array.elements.size()) - 1}};
    Rational total;
    for (const Value& element : array.elements) {
      const Rational& probability = variable.probabilities.emplace_back(scope_.constant(element.node, given.place));
      if (probability.sign() < 0) given.place.fail("a probability is negative: {:g}", probability.to_double());
      total += probability;
    }
    if ((total - 1).abs() > Rational(model_.rounding_slack())) {
      given.place.fail("the probabilities sum to {}, not 1", total.to_double());
    }
    for (Rational& probability : variable.probabilities) probability = probability / total;
    return variable;
  }

  Variable decision(const Entry& entry) {
    entry.allow_keys({"size", "min", "max"});
    Variable variable{.range = range(entry)};
    if (!variable.range.is_bounded()) entry.place.fail("a decision needs both min and max");
    if (double(variable.range.size()) * model_.action_count() > double(limits::actions)) {
      entry.key_place.fail("a model may have {} actions at most", limits::actions);
    }
    return variable;
  }

  void read_events(const Entry& entry) {
    for (const char* key : {"allow", "time", "description"}) {
      if (const Entry* stray = entry.find(key))
        stray->key_place.fail("'{}' belongs at the top, above the first table", key);
    }
    entry.allow_keys({"for", "when", "do", "cost", "draw", "rate", "probability", "outcomes"});
    for (const Entry& child : entry.children) {
      if (model_.continuous && (child.key == "probability" || child.key == "outcomes")) {
        child.key_place.fail("'{}' needs discrete time; in continuous time each event has a 'rate'", child.key);
      }
      if (!model_.continuous && child.key == "rate") {
        child.key_place.fail("'rate' needs continuous time; in discrete time an event has a 'probability'");
      }
    }
    if (model_.continuous) entry.require("rate", "in continuous time each event needs one");
    std::vector<Syntax> ranges;
    if (const Entry* loop = entry.find("for")) ranges = parse_ranges(loop->as(Entry::Kind::string).text, loop->place);
    scope_.for_each(ranges, [&] {
      if (model_.events.size() >= limits::events) entry.place.fail("a model may have {} events", limits::events);
      model_.events.push_back(event(entry));
    });
  }

  Event event(const Entry& entry) {
    Event result{.guard = expression(entry, "when", 1),
                 .weight = expression(entry, model_.continuous ? "rate" : "probability", 1)};
    const auto read_effects = [&] {
      result.always = effect(entry);
      const Entry* outcomes = entry.find("outcomes");
      if (outcomes == nullptr) return;
      for (const Entry& outcome : outcomes->as(Entry::Kind::array).children) {
        outcome.allow_keys({"probability", "do", "cost"});
        result.outcomes.push_back(effect(outcome));
        result.outcomes.back().probability = expression(outcome.require("probability", "each outcome needs one"));
      }
    };
    if (const Entry* given = entry.find("draw")) {
      const Syntax syntax = parse_draw(given->as(Entry::Kind::string).text, given->place);
      const Syntax& name = syntax.children[0];
      if (name.kind != Syntax::Kind::name || std::ranges::count(model_.names, name.text, first_of_pair) > 0) {
        name.place.fail("a draw needs a name of its own, as in \"d ~ poisson(2)\"");
      }
      result.draw = draw(syntax.children[1]);
      scope_.with(name.text, model_.graph.variable(model_.draw_slot()), read_effects);
    } else {
      read_effects();
    }
    return result;
  }

  static constexpr auto first_of_pair = &std::pair<std::string, Value>::first;

  Outcome effect(const Entry& entry) {
    Outcome result{.cost = expression(entry, "cost", 0)};
    const Entry* updates = entry.find("do");
    if (updates == nullptr) return result;
    for (const Syntax& update : parse_assignments(updates->as(Entry::Kind::string).text, updates->place)) {
      using enum Update::Kind;
      const Syntax& target = update.children[0];
      const Syntax& amount = update.children[1];
      result.updates.push_back({update.text == "="    ? set
                                : update.text == "+=" ? add
                                                      : subtract,
                                {scope_.slot(target), target.place},
                                {scope_.number(amount), amount.place}});
    }
    return result;
  }

  Draw draw(const Syntax& law) {
    const std::vector<std::string> names{"poisson", "geometric", "binomial"};
    Draw result{.place = law.place};
    if (law.kind == Syntax::Kind::call) {
      const auto found = std::ranges::find(names, law.text);
      if (found == names.end()) law.place.fail("unknown law '{}'{}", law.text, suggest(law.text, names));
      result.law = Draw::Law(found - names.begin());
      if (law.children.size() != (result.law == Draw::Law::binomial ? 2 : 1)) {
        law.place.fail("write poisson(mean), geometric(p) or binomial(n, p)");
      }
      for (const Syntax& parameter : law.children)
        result.parameters.push_back({scope_.number(parameter), parameter.place});
      return result;
    }
    const Value table = scope_.lower(law);
    if (table.elements.empty() || std::ranges::any_of(table.elements, &Value::is_array)) {
      law.place.fail("a law is poisson(mean), geometric(p), binomial(n, p) or an array of probabilities");
    }
    for (const Value& probability : table.elements) result.parameters.push_back({probability.node, law.place});
    return result;
  }

  void read_policy(const Entry& entry) {
    entry.allow_keys({"maximize", "minimize", "weight"});
    if (entry.children.size() != 1) entry.key_place.fail("a policy has exactly one of maximize, minimize and weight");
    if (entry.key == "optimal" || std::ranges::count(built_in_rules, entry.key) > 0) {
      entry.key_place.fail("'{}' is a built-in policy; choose another name", entry.key);
    }
    const Entry& score = entry.children.front();
    using enum NamedPolicy::Kind;
    const NamedPolicy::Kind kind = score.key == "maximize" ? maximize : score.key == "minimize" ? minimize : weight;
    model_.policies.push_back({entry.key, kind, expression(score)});
  }

  Model& model_;
  Scope scope_;
};

}  // namespace

Model parse_model(Source source, const std::vector<std::string>& settings) {
  Model model{.name = std::filesystem::path(source.name).stem().string(), .source = source, .settings = settings};
  Reader(model).read(parse_document(std::move(source)));
  return model;
}

}  // namespace foster
