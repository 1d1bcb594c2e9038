#include "verify/commands/model_formats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/exact/listing.hpp"

namespace foster {
namespace {

using Choice = Listing::Choice;

class Exporter {
 public:
  explicit Exporter(const Stencil& stencil) : stencil_(stencil), model_(stencil.model()), listing_(stencil) {
    listing_.for_each_choice([&](const Choice& choice) {
      ++choices_;
      entries_ += std::ssize(choice.successors);
    });
    stencil.patterns().budget().check_memory(100.0 * double(entries_) + 200.0 * double(choices_));
  }

  std::string drn() {
    describe("//", {"Ask Storm for R{\"cost\"}min=? [LRA]."});
    add("@type: MDP\n@parameters\n\n@reward_models\ncost\n@nr_states\n{}\n@nr_choices\n{}\n@model\n", listing_.states(),
        choices_);
    std::int64_t last = -1;
    listing_.for_each_choice([&](const Choice& choice) {
      if (std::exchange(last, choice.state) != choice.state)
        add("state {} [0]{}\n// {}\n", last, last == listing_.start() ? " init" : "",
            model_.describe(listing_.point(last)));
      add("\taction {} [{}]\n", label(choice), choice.cost);
      for (const auto& [state, probability] : choice.successors) add("\t\t{} : {}\n", state, probability);
    });
    return std::move(text_);
  }

  std::string prism() {
    describe("//", {"The reward structure \"cost\" is to be minimised in the long run."});
    add("mdp\n\nmodule truncation\n  s : [0..{}] init {};\n", std::max<std::int64_t>(1, listing_.states() - 1),
        listing_.start());
    std::int64_t last = -1;
    listing_.for_each_choice([&](const Choice& choice) {
      if (std::exchange(last, choice.state) != choice.state) add("  // {}\n", model_.describe(listing_.point(last)));
      add("  [{}] s={}", label(choice), choice.state);
      const char* before = "->";
      for (const auto& [state, probability] : choice.successors)
        add(" {} {}:(s'={})", std::exchange(before, "+"), probability, state);
      add(";\n");
    });
    add("endmodule\n\nrewards \"cost\"\n");
    listing_.for_each_choice(
        [&](const Choice& choice) { add("  [{}] s={} : {};\n", label(choice), choice.state, choice.cost); });
    add("endrewards\n");
    return std::move(text_);
  }

  std::string mtx() {
    const std::int64_t states = listing_.states();
    add("%%MatrixMarket matrix coordinate real general\n");
    describe("%", {"Each row is one action in one state.",
                   fmt::format("Columns 1 to {} hold the probability of each next state.", states),
                   "The last three hold the cost, the row's own state, and k for the action ak (-1 for observe).",
                   fmt::format("States count from 1, like the columns. The start is state {}.", listing_.start() + 1)});
    for (std::int64_t state = 0; state < states; ++state)
      comment("%", fmt::format("state {}: {}", state + 1, model_.describe(listing_.point(state))));
    add("{} {} {}\n", choices_, states + 3, entries_ + 3 * choices_);
    std::int64_t row = 0;
    listing_.for_each_choice([&](const Choice& choice) {
      ++row;
      for (const auto& [state, probability] : choice.successors) add("{} {} {}\n", row, state + 1, probability);
      add("{0} {1} {2}\n{0} {3} {4}\n{0} {5} {6}\n", row, states + 1, choice.cost, states + 2, choice.state + 1,
          states + 3, choice.action);
    });
    return std::move(text_);
  }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
  }

  static std::string label(const Choice& choice) {
    return choice.action == Listing::observe ? "observe" : fmt::format("a{}", choice.action);
  }

  /// One line of ASCII whatever the text, and within Matrix Market's limit of 1,024 characters.
  void comment(std::string_view mark, std::string line) {
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    add("{} {:.1000}\n", mark, line);
  }

  void describe(std::string_view mark, const std::vector<std::string>& more) {
    comment(mark, fmt::format("{}, exported by foster {}.", model_.title(), FOSTER_VERSION));
    comment(mark,
            stencil_.is_whole()
                ? "These are all its reachable states: nothing is truncated."
                : "Truncated to the reachable states of this box; a jump out of it is clipped to the nearest state.");
    for (int i = 0; i < model_.state_size() && !stencil_.is_whole(); ++i)
      comment(mark, fmt::format("  {} from {} to {}", model_.state[i].name, stencil_.space().box()[i].min,
                                stencil_.space().box()[i].max));
    if (model_.continuous)
      comment(mark,
              fmt::format("Uniformised at the rate {}. A step pays the cost rate, so the average cost is unchanged.",
                          listing_.uniform_rate()));
    if (listing_.has_observations())
      comment(
          mark,
          "A slot takes three steps on average: two to observe, and one to decide, which pays three times the cost.");
    for (const std::string& line : more) comment(mark, line);
    Point slots(model_.draw_slot());
    for (int action = 0; action < model_.action_count() && !model_.decisions.empty(); ++action) {
      model_.set_action(action, slots);
      comment(mark, fmt::format("a{}: {}", action, model_.describe(slots, model_.situation_size())));
    }
  }

  const Stencil& stencil_;
  const Model& model_;
  const Listing listing_;
  std::int64_t choices_ = 0, entries_ = 0;
  std::string text_;
};

}  // namespace

std::string export_model(const Stencil& stencil, ExportFormat format) {
  Exporter exporter(stencil);
  return format == ExportFormat::drn     ? exporter.drn()
         : format == ExportFormat::prism ? exporter.prism()
                                         : exporter.mtx();
}

}  // namespace foster
