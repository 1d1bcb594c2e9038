#include "lib/check/positivity.hpp"

#include <algorithm>

namespace foster {
namespace {

void require_well_formed(const Test& test, const Region& region) {
  const auto is_small = [](Int value) { return -Region::largest < value && value < Region::largest; };
  int previous = -1;
  for (const auto& [variable, coefficient] : test.form.terms) {
    require(previous < variable && variable < int(region.box().size()), "a split has a bad variable");
    require(coefficient != 0 && is_small(coefficient), "a split has a bad coefficient");
    previous = variable;
  }
  require(previous >= 0 && is_small(test.threshold), "a split is malformed");
}

void check_leaf(const Region& region, const Inequalities& inequalities, const ProofNode& leaf) {
  if (leaf.empty) {
    if (region.is_plainly_empty()) return;
    require(leaf.multipliers.size() == 1 && Orthant(region).least({}, leaf.multipliers[0]) > Rational(),
            "a cell is not shown to be empty");
    return;
  }
  Probe probe(region, [](const Test&) -> bool { throw Rejected("a cell needs a further split"); });
  const std::vector<Polynomial> needed = inequalities(probe);
  require(leaf.multipliers.empty() || leaf.multipliers.size() == needed.size(),
          "a cell has the wrong number of proofs");
  if (needed.empty()) return;
  const Orthant orthant(region);
  for (std::size_t k = 0; k < needed.size(); ++k) {
    const auto least =
        orthant.least(orthant.shifted(needed[k]), leaf.multipliers.empty() ? Multipliers() : leaf.multipliers[k]);
    require(least && least->sign() >= 0, "an inequality is not shown on some cell");
  }
}

}  // namespace

Orthant::Orthant(const Region& region) : box_(region.box().begin(), region.box().end()) {
  for (const auto& [form, range] : region.bands()) {
    const Polynomial value = shifted(form.to_polynomial());
    if (range.has_min()) constraints_.push_back(value - Polynomial(range.min));
    if (range.has_max()) constraints_.push_back(Polynomial(range.max) - value);
  }
  for (int i = 0; i < int(box_.size()); ++i) {
    if (box_[i].is_bounded() && box_[i].min < box_[i].max) {
      constraints_.push_back(Polynomial(box_[i].max - box_[i].min) - Polynomial::variable(i));
    }
  }
}

Polynomial Orthant::shifted(const Polynomial& p) const {
  return p.evaluate<Polynomial>([this](int i) {
    const Range& range = box_[i];
    require(range.has_min() || range.has_max(), "a variable has no known sign");
    if (range.min == range.max) return Polynomial(range.min);
    return range.has_min() ? Polynomial(range.min) + Polynomial::variable(i)
                           : Polynomial(range.max) - Polynomial::variable(i);
  });
}

std::optional<Rational> Orthant::least(Polynomial shifted, const Multipliers& multipliers) const {
  require(multipliers.empty() || multipliers.size() == constraints_.size(),
          "a cell has the wrong number of multipliers");
  for (std::size_t k = 0; k < multipliers.size(); ++k) {
    const auto is_negative = [](const Polynomial::Term& term) { return term.coefficient.sign() < 0; };
    require(multipliers[k].constant().sign() >= 0 && std::ranges::none_of(multipliers[k].terms(), is_negative),
            "a multiplier is negative");
    shifted -= multipliers[k] * constraints_[k];
  }
  Rational bound = shifted.constant();
  for (const auto& [monomial, coefficient] : shifted.terms()) {
    if (coefficient.sign() > 0) continue;
    // a y^2 + b y >= -b^2 / (4 a), and no other term draws on that square.
    if (monomial.degree() == 1 && monomial[0] < int(box_.size()) && !box_[monomial[0]].is_bounded()) {
      const Rational square = shifted.coefficient(monomial * monomial);
      if (square.sign() <= 0) return std::nullopt;
      bound -= coefficient * coefficient / (4 * square);
      continue;
    }
    Rational worst = coefficient;
    for (int k = 0; k < monomial.degree(); ++k) {
      if (monomial[k] >= int(box_.size()) || !box_[monomial[k]].is_bounded()) return std::nullopt;
      worst *= box_[monomial[k]].max - box_[monomial[k]].min;
    }
    bound += worst;
  }
  return bound;
}

void check_everywhere(const Region& region, const Inequalities& inequalities, const Proof& proof) {
  std::vector<Region> open{region};
  for (const ProofNode& node : proof) {
    require(!open.empty(), "a tree of splits has a branch too many");
    if (node.split) {
      require_well_formed(*node.split, region);
      Region holding = open.back();
      holding.restrict(*node.split, true);
      open.back().restrict(*node.split, false);
      open.push_back(std::move(holding));
    } else {
      check_leaf(open.back(), inequalities, node);
      open.pop_back();
    }
  }
  require(open.empty(), "a tree of splits misses a branch");
}

void for_each_cell(const Region& region, std::size_t limit, const std::function<void(Probe&)>& visit) {
  std::vector<Region> open{region};
  for (std::size_t count = 0; !open.empty(); ++count) {
    require(count < limit, "there are too many cells");
    std::optional<Probe> probe;
    const auto take_one_side = [&](const Test& test) {
      Region holding = probe->region();
      holding.restrict(test, true);
      if (holding.is_plainly_empty()) return false;
      Region failing = probe->region();
      failing.restrict(test, false);
      if (!failing.is_plainly_empty()) open.push_back(std::move(failing));
      require(open.size() < limit, "there are too many cells");
      return true;
    };
    probe.emplace(std::move(open.back()), take_one_side);
    open.pop_back();
    visit(*probe);
  }
}

bool is_outside(Probe& probe, const Box& box) {
  for (int i = 0; i < int(box.size()); ++i) {
    if (box[i].has_max() && probe.decide(Test::at_least(i, box[i].max + 1))) return true;
    if (box[i].has_min() && !probe.decide(Test::at_least(i, box[i].min))) return true;
  }
  return false;
}

}  // namespace foster
