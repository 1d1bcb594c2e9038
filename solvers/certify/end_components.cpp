#include "solvers/certify/end_components.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace foster {
namespace {

/// For each node, the number of its largest end component; or one of its own, if it is in none.
struct EndComponents {
  std::vector<int> of;
  std::vector<bool> has_member;  // for each node, whether it is in one
  int count = 1;

  explicit EndComponents(const EndingProblem& problem) : of(problem.nodes.size()), has_member(of.size(), true) {
    for (bool changed = true; changed;) {
      boost::adjacency_list<> graph(of.size());
      const std::vector<bool> before = has_member;
      for (std::size_t node = 0; node < of.size(); ++node) {
        const auto stays_in = [&](const EndingProblem::Row& row) { return stays(node, row); };
        for (const EndingProblem::Menu& menu : problem.nodes[node]) {
          if (std::ranges::none_of(menu.rows, stays_in)) has_member[node] = false;
        }
        for (const EndingProblem::Menu& menu : problem.nodes[node]) {
          for (const EndingProblem::Row& row : menu.rows) {
            if (!has_member[node] || !stays_in(row)) continue;
            for (const auto& [to, rate] : row.jumps) boost::add_edge(node, to, graph);
          }
        }
      }
      const int components = int(boost::strong_components(graph, of.data()));
      changed = std::exchange(count, components) != components || has_member != before;
    }
  }

  bool stays(std::size_t node, const EndingProblem::Row& row) const {
    return std::ranges::all_of(row.jumps, [&](const auto& jump) { return of[jump.first] == of[node]; });
  }
};

}  // namespace

std::vector<mpf_class> rising_gains(const EndingProblem& problem, const std::vector<mpf_class>& gains, double max_work,
                                    const Budget& budget) {
  const EndComponents components(problem);
  mpf_class rise = problem.number();
  for (const mpf_class& gain : gains) rise = std::max<mpf_class>(rise, abs(gain));
  rise >>= problem.bits / 2;

  // Each component becomes one node, which may stop at its least gain or take any row that leaves it.
  EndingProblem merged{problem.bits, std::vector<EndingProblem::Node>(components.count)};
  for (std::size_t node = 0; node < gains.size(); ++node) {
    EndingProblem::Node& own = merged.nodes[components.of[node]];
    const bool is_member = components.has_member[node];
    if (is_member && own.empty()) own.push_back({{{gains[node], problem.number(1)}}});
    if (is_member) own[0].rows[0].cost = std::min(own[0].rows[0].cost, gains[node]);
    for (const EndingProblem::Menu& menu : problem.nodes[node]) {
      if (!is_member) own.emplace_back();
      for (const EndingProblem::Row& row : menu.rows) {
        if (is_member && components.stays(node, row)) continue;
        EndingProblem::Row& leaving =
            own.back().rows.emplace_back(EndingProblem::Row{problem.number(), problem.number()});
        for (const auto& [to, rate] : row.jumps) {
          leaving.cost -= rise * rate;
          leaving.jumps.emplace_back(components.of[to], rate);
        }
      }
    }
  }
  const std::vector<mpf_class> values = merged.solve(max_work, budget);
  std::vector<mpf_class> result;
  for (const int component : components.of) result.push_back(values[component]);
  return result;
}

}  // namespace foster
