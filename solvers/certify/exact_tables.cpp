#include "solvers/certify/exact_tables.hpp"

#include <algorithm>

#include "lib/check/exact_table.hpp"
#include "lib/check/rejected.hpp"
#include "lib/number/big.hpp"
#include "solvers/certify/end_components.hpp"

namespace foster {
namespace {

constexpr int most_bits = 25'000;
/// Words of 64 bits: in the rates of all rows, and in the multiply-adds of one elimination.
constexpr double most_words = 4e6;
constexpr double most_word_work = 6e7;

std::vector<Rational> fractions(const std::vector<mpf_class>& numbers, const mpf_class& origin) {
  std::vector<Rational> result;
  result.reserve(numbers.size());
  for (const mpf_class& number : numbers) result.emplace_back(Rational::Big{mpq_class(mpf_class(number - origin))});
  return result;
}

std::vector<mpf_class> negated(std::vector<mpf_class> numbers) {
  for (mpf_class& number : numbers) number = -number;
  return numbers;
}

double count_words(const Stencil& stencil, int bits) {
  double terms = 0;
  for (const Run& run : stencil.runs()) {
    const Pattern& pattern = *run.pattern;
    for (const int row : pattern.row_of) {
      if (row != Pattern::not_allowed)
        terms += double(run.length) * double(1 + pattern.common.terms.size() + pattern.rows[row].terms.size());
    }
  }
  return terms * bits / 64;
}

}  // namespace

ExactTables::ExactTables(Question& question, const Stencil& stencil, IsNarrow is_narrow)
    : question_(question), stencil_(stencil), is_narrow_(std::move(is_narrow)) {
  if (count_words(stencil, problem_.bits) > most_words)
    throw OutOfBudget("the chain is too large to solve in many digits");
}

double ExactTables::max_work() const { return most_word_work * 64 / problem_.bits; }

void ExactTables::build(const std::function<Rational(const Point&)>& beyond) {
  const StateSpace& space = stencil_.space();
  const auto rounded = [this](const Rational& exact) { return mpf_class(exact.widened().value, problem_.bits); };
  discount_.set_prec(problem_.bits);
  discount_ = problem_.number(stencil_.fastest_rate() > 0 ? stencil_.fastest_rate() : 1) >> (problem_.bits / 3);
  problem_.nodes.resize(space.size());
  space.for_each([&](StateIndex index, const Point& state) {
    question_.budget().check_time();
    EndingProblem::Node node{{{{problem_.number(), discount_}}}};
    for (const ExactMenu& given : exact_menus(beyond ? question_.mixer : question_.mixer.true_laws(),
                                              question_.problem.actors(), state, problem_.bits)) {
      const std::size_t chosen = problem_.nodes[index].empty() ? 0 : problem_.nodes[index][node.size()].chosen;
      EndingProblem::Menu& menu = node.emplace_back(EndingProblem::Menu{.chosen = chosen});
      for (const auto& [cost, jumps, action] : given) {
        EndingProblem::Row row{rounded(cost.lower), problem_.number(), {}, action};
        for (const auto& [landing, rate] : jumps) {
          const StateIndex target = space.find(landing);
          require(target != no_state || beyond, "a jump leaves the table");
          if (target == no_state) row.cost += rounded(rate.upper * beyond(landing));
          row.jumps.emplace_back(target == no_state ? stencil_.start() : target, rounded(rate.upper));
        }
        menu.rows.push_back(std::move(row));
      }
    }
    problem_.nodes[index] = std::move(node);
  });
}

void ExactTables::solve(const std::function<Rational(const Point&)>& beyond) {
  for (;; problem_.bits *= 2) {
    question_.budget().progress(fmt::format("solving in {} bits", problem_.bits));
    build(beyond);
    std::vector<mpf_class> gains = problem_.solve(max_work(), question_.budget());
    values = fractions(gains, gains[stencil_.start()]);
    for (mpf_class& gain : gains) gain *= discount_;
    const auto [least, most] = std::ranges::minmax_element(gains);
    bounds = {least->get_d(), most->get_d()};
    lower_gains.clear();
    upper_gains.clear();
    if (!is_narrow_(bounds.lower, bounds.upper) && !beyond) tell_gains_apart(gains);
    const int more = 2 * problem_.bits;
    if (is_narrow_(bounds.lower, bounds.upper) || more > most_bits || count_words(stencil_, more) > most_words) return;
  }
}

void ExactTables::tell_gains_apart(const std::vector<mpf_class>& gains) {
  EndingProblem followed = problem_;
  for (EndingProblem::Node& node : followed.nodes) {
    for (EndingProblem::Menu& menu : node) menu = {{menu.rows[menu.chosen]}};
  }
  const std::vector<mpf_class> lower = rising_gains(problem_, gains, max_work(), question_.budget());
  const std::vector<mpf_class> upper = negated(rising_gains(followed, negated(gains), max_work(), question_.budget()));
  Interval excess{infinity, -infinity};
  for (std::size_t k = 0; k < gains.size(); ++k) {
    excess = {std::min(excess.lower, mpf_class(gains[k] - lower[k]).get_d()),
              std::max(excess.upper, mpf_class(gains[k] - upper[k]).get_d())};
  }
  bounds = {lower[stencil_.start()].get_d() + excess.lower, upper[stencil_.start()].get_d() + excess.upper};
  lower_gains = fractions(lower, problem_.number());
  upper_gains = fractions(upper, problem_.number());
}

PolicyTable ExactTables::policy() const {
  PolicyTable table{stencil_.shared_space(), stencil_.patterns().observations()};
  const std::size_t actions = question_.model.action_count();
  for (const EndingProblem::Node& node : problem_.nodes) {
    PolicyTable::Choice choice(table.observations.size() * actions);
    for (std::size_t o = 0; const EndingProblem::Menu& menu : std::span(node).last(table.observations.size()))
      choice[o++ * actions + menu.rows[menu.chosen].label] = 1;
    table.push_back(&choice);
  }
  return table;
}

}  // namespace foster
