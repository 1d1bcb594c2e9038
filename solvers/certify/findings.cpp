#include "solvers/certify/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/certify/prover.hpp"

namespace foster {
namespace {

/// Bounds further apart than this, relatively, give no value.
constexpr double too_wide = 0.1;

void append(std::string& note, const std::string& text) {
  if (!text.empty()) note += (note.empty() ? "" : "; ") + text;
}

}  // namespace

void Findings::add(Certificate certificate, PolicyPtr policy) {
  const Conclusion& claim = certificate.claimed;
  Finding found{{claim.cost}, {}, nullptr, std::move(policy)};
  if (claim.cost.lower && claim.cost.upper) found.cost = history_.cost_between(*claim.cost.lower, *claim.cost.upper);
  for (const Estimate& at : claim.at)
    found.at.push_back(Solution::Figure::between(*at.lower, *at.upper, history_.value_unit()));
  const bool is_better = !proved_.cost.value || claim.infinite ||
                         (found.cost.value &&
                          (found.cost.error < proved_.cost.error || found.cost.relative_error() <= options_.tolerance));
  found.certificate = std::make_shared<const Certificate>(std::move(certificate));
  if (is_better) proved_ = std::move(found);
}

void Findings::add(Enclosure enclosure, const Budget& budget) {
  if (enclosure.is_checkable && options_.proves) {
    complete(enclosure.certificate, budget);
    compare_tables(enclosure);
    return add(std::move(enclosure.certificate), std::move(enclosure.policy));
  }
  if (tested_.cost.value && tested_.cost.error < enclosure.cost.error) return;
  compare_tables(enclosure);
  tested_ = {enclosure.cost, {}, nullptr, std::move(enclosure.policy), std::move(enclosure.stand_in)};
}

/// The two tables treat the walls in opposite ways, so where they agree the walls do not matter.
void Findings::compare_tables(const Enclosure& enclosure) {
  Solution& result = history_.result;
  Truncation& last = *result.truncation;
  if (enclosure.certificate.space != last.stencil.shared_space() || enclosure.lower.empty()) return;
  const bool replaces = !enclosure.certificate.exact_tables.empty() && history_.is_stiff();
  if (replaces) {
    last.solution = {.h = enclosure.upper,
                     .gain = *enclosure.cost.value,
                     .error = enclosure.cost.error,
                     .weights = Control::following(last.stencil, *enclosure.policy).fixed};
    last.law.clear();
  }
  const double unit = history_.value_unit();
  const auto figure = [&](std::size_t state) {
    const double value = last.solution.h[state];
    return Solution::Figure{
        {value}, std::max(std::abs(enclosure.upper[state] - value), std::abs(enclosure.lower[state] - value)), unit};
  };
  for (std::size_t state = 0; state < enclosure.lower.size(); ++state) {
    const auto own = float(figure(state).relative_error());
    result.distortion[state] = replaces ? own : std::min(result.distortion[state], own);
  }
  for (std::size_t k = 0; replaces && k < options_.at.size(); ++k) {
    const StateIndex state = last.space().find(options_.at[k]);
    if (state == no_state) continue;
    result.at[k] = figure(state);
    result.at[k].error += 1e-13 * std::abs(*result.at[k].value);
  }
}

bool Findings::is_met() const {
  if (proved_.certificate && proved_.certificate->claimed.infinite) return true;
  return std::min(proved_error(), tested_.cost.relative_error()) <= options_.tolerance;
}

Solution Findings::conclude(Stop stop, const std::string& cause, const std::string& obstacle) {
  Solution& result = history_.result;
  result.stop = stop;
  result.certificate = proved_.certificate;
  if (proved_.certificate && proved_.certificate->claimed.infinite) {
    Estimate growth = proved_.certificate->claimed.growth;
    if (growth.lower && growth.upper && *growth.upper - *growth.lower <= too_wide * *growth.upper)
      growth.value = (*growth.lower + *growth.upper) / 2;
    return {.status = Status::unstable,
            .stop = stop,
            .converged = true,
            .growth = growth,
            .at = std::vector<Solution::Figure>(options_.at.size()),
            .certificate = proved_.certificate};
  }

  const double settled = std::clamp(options_.tolerance, SolveOptions().tolerance, loosest_tolerance);
  const bool is_estimated = tested_.cost.relative_error() <= settled && proved_error() > settled &&
                            proved_.cost.lower.value_or(-infinity) <= tested_.cost.upper &&
                            tested_.cost.lower <= proved_.cost.upper.value_or(infinity);
  const std::string rise = history_.keeps_rising() ? "keeps rising with the box:" : "was";
  result.status = is_estimated ? Status::estimated : proved_.cost.value ? Status::certified : Status::inconclusive;
  result.cost = proved_.cost;
  if (is_estimated) {
    result.cost = {
        {std::clamp(*tested_.cost.value, proved_.cost.lower.value_or(-infinity), proved_.cost.upper.value_or(infinity)),
         proved_.cost.lower, proved_.cost.upper},
        std::max(tested_.cost.error, 1e-13 * std::abs(*tested_.cost.value)),
        tested_.cost.unit};
  }
  if (!problem_.policy && result.cost.value) result.best_policy = (is_estimated ? tested_ : proved_).policy;
  if (!is_estimated && !proved_.at.empty()) result.at = proved_.at;

  const auto meets = [this](const Solution::Figure& figure) { return figure.relative_error() <= options_.tolerance; };
  result.converged = meets(result.cost) && std::ranges::all_of(result.at, meets);
  for (Solution::Figure& at : result.at) {
    if (!at.lower && (!result.cost.value || at.relative_error() > settled)) at = {};
  }
  if (result.cost.value) history_.find_relaxation();
  if (result.cost.relative_error() > too_wide) result.cost.value.reset();

  if (!result.converged) append(result.note, cause);
  if (result.status == Status::inconclusive && result.attempts.size() > 1 && !history_.last_costs().empty())
    append(result.note, fmt::format("the truncated cost {} {}", rise, history_.last_costs()));
  if (is_estimated && !tested_.stand_in.empty()) {
    append(result.note, fmt::format("nothing is known of the policy beyond the box, so {} stands in for it there",
                                    tested_.stand_in));
  } else if (result.status != Status::certified && !obstacle.empty() && obstacle != cause) {
    append(result.note, "not proved: " + obstacle);
  }
  return std::move(result);
}

}  // namespace foster
