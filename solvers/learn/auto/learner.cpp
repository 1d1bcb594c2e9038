#include "solvers/learn/auto/learner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"
#include "solvers/learn/auto/sample.hpp"
#include "solvers/learn/auto/value_fit.hpp"

namespace foster {
namespace {

constexpr int most_state_inputs = 40;
constexpr int most_situations = 1 << 19;
/// The steps that are all random. After t steps, the share of random ones is (random_steps / t)^exploration_decay.
constexpr double random_steps = 100;
constexpr double exploration_decay = 0.75;
/// Each epoch makes the trajectory longer by this factor.
constexpr double epoch_growth = 1.5;
/// MaxWeight acts alone until then.
constexpr double first_fit_steps = 10'000;
/// The share of an epoch that may be spent beyond the radius before V is distrusted.
constexpr double patience = 0.02;
/// An epoch has come back if at most this share of the whole trajectory lies below its lowest state.
constexpr double lowest_share = 0.05;
/// After this many epochs in a row that only climb, V and MaxWeight swap places as what is trusted far out.
constexpr int most_escapes = 3;
/// What a single random step never finds, such as a server that takes time to warm up, an action held this long may.
constexpr int held_steps = 25;
constexpr std::int64_t everywhere = std::int64_t(1) << 53;
constexpr std::uint64_t auto_stream = 0x6175746f;

/// Whether MaxWeight or V is to act far out.
class Trust {
 public:
  bool in_maxweight() const { return in_maxweight_; }
  /// Whether MaxWeight has failed, and the last epoch climbed.
  bool is_lost() const { return !in_maxweight_ && climbed_; }

  /// Takes in an epoch, with its least |x|_1.
  void review(bool came_back, std::int64_t lowest) {
    climbed_ = !came_back && lowest > last_lowest_;
    last_lowest_ = lowest;
    escapes_ = climbed_ ? escapes_ + 1 : 0;
    if (escapes_ < most_escapes) return;
    in_maxweight_ = !in_maxweight_;
    escapes_ = 0;
  }

 private:
  bool in_maxweight_ = true;
  bool climbed_ = false;
  int escapes_ = 0;
  std::int64_t last_lowest_ = 0;
};

class AutoLearner {
 public:
  AutoLearner(Environment& environment, const AutoOptions& options, const Budget& budget)
      : environment_(environment),
        options_(options),
        budget_(budget),
        random_(options.seed, auto_stream),
        experience_(environment.shape()),
        result_{.cost = BatchMeans(options.steps)} {
    rule_.x = environment.shape().x;
  }

  AutoResult run() {
    const PulseScope scope(budget_);
    const double started = budget_.seconds();
    Lookahead last_planned;
    try {
      for (double end = random_steps; result_.steps < options_.steps; end *= epoch_growth) {
        // An epoch of only a few steps would not be seen to come back.
        const bool is_last = double(options_.steps) < end * (1 + epoch_growth) / 2;
        act_until(is_last ? options_.steps : std::int64_t(end));
        plan();
        last_planned = rule_;
        budget_.progress(fmt::format("step {} of {}", result_.steps, options_.steps));
      }
    } catch (const OutOfBudget& error) {
      if (last_planned.moments.empty()) throw;
      result_.note = error.what();
    }
    result_.rule = std::move(last_planned);
    result_.seconds = budget_.seconds() - started;
    return std::move(result_);
  }

 private:
  void act_until(std::int64_t end) {
    const double exploration = std::pow(random_steps / double(result_.steps), exploration_decay);
    choices_.clear();
    lowest_ = std::numeric_limits<std::int64_t>::max();
    int here = experience_.meet(environment_);
    auto steps_beyond = std::int64_t(patience * double(end - result_.steps));
    while (result_.steps < end) {
      const std::int64_t norm = rule_.norm(experience_.points()[here]);
      lowest_ = std::min(lowest_, norm);
      if (norm > rule_.radius && --steps_beyond == 0) {
        rule_.radius = -1;
        choices_.clear();
      }
      const int action = trust_.is_lost() && result_.steps % (4 * held_steps) < held_steps ? held_action(here)
                         : random_.uniform() < exploration                                 ? random_action(here)
                                                                                           : best_action(here);
      const Environment::Step step = environment_.step(action);
      result_.cost.add(step.cost, step.elapsed);
      const int there = experience_.meet(environment_);
      if (environment_.interlude() == nullptr) experience_.record(here, action, step, there);
      here = there;
      if (++result_.steps % 128 == 0 && result_.steps < options_.steps && make_room())
        here = experience_.meet(environment_);
    }
  }

  /// Says whether the situations were renumbered. Throws OutOfBudget.
  bool make_room() {
    budget_.check_time();
    budget_.check_memory(experience_.bytes());
    if (experience_.points().size() < most_situations) return false;
    experience_.forget_half();
    choices_.clear();
    return true;
  }

  int random_action(int situation) {
    const std::vector<std::uint8_t>& allowed = *experience_.situations()[situation].allowed;
    return random_.pick<std::uint8_t>(allowed, double(std::ranges::count(allowed, 1)));
  }

  int held_action(int situation) {
    if (result_.steps % held_steps == 0 || (*experience_.situations()[situation].allowed)[held_] == 0)
      held_ = random_action(situation);
    return held_;
  }

  int best_action(int situation) {
    if (situation >= std::ssize(choices_)) choices_.resize(2 * situation + 1, -1);
    if (choices_[situation] < 0) {
      rule_.look_from(experience_.points()[situation]);
      choices_[situation] =
          rule_.best_action(experience_.points()[situation], *experience_.situations()[situation].allowed);
    }
    return choices_[situation];
  }

  void plan() {
    laws_ = find_step_laws(experience_, laws_);
    if (experience_.moves().size() > 0) pool_flows(experience_.moves(), laws_.laws);
    rule_.contexts = laws_.contexts;
    const Basis earlier = std::exchange(rule_.basis, choose_basis(experience_));
    if (earlier != rule_.basis || rule_.weights.empty()) rule_.weights = rule_.squared_norm();
    rule_.radius = -1;
    rule_.moments.clear();
    budget_.check_memory(16.0 * double(laws_.laws.size()) * rule_.basis.products());
    for (const StepLaws::Law& law : laws_.laws) {
      std::vector<double>& moments = rule_.moments.emplace_back(rule_.basis.products());
      moments[0] = law.cost;
      for (const auto& [move, rate] : law.moves) rule_.basis.add_move(experience_.moves()[move], rate, moments);
    }
    if (double(result_.steps) < first_fit_steps) return;
    const bool is_back = has_come_back();
    trust_.review(is_back, lowest_);
    if (trust_.in_maxweight() && !is_back) return;
    rule_.radius = trust_.in_maxweight() ? farthest_norm(experience_, rule_) : everywhere;
    fit_values(experience_, laws_, trust_.in_maxweight(), rule_, random_);
  }

  /// Whether the last epoch came down to where the whole trajectory has spent its lowest steps. One that diverges, or
  /// is still draining what the random steps let in, does not.
  bool has_come_back() const {
    double below = 0;
    double all = 0;
    for (int s = 0; s < experience_.points().size(); ++s) {
      for (const Experience::Tally& tally : experience_.situations()[s].tallies) {
        all += tally.time;
        below += rule_.norm(experience_.points()[s]) < lowest_ ? tally.time : 0;
      }
    }
    return below <= lowest_share * all;
  }

  Environment& environment_;
  const AutoOptions& options_;
  const Budget& budget_;
  Random random_;
  Experience experience_;
  StepLaws laws_;
  Lookahead rule_;
  std::vector<int> choices_;  // the rule's action in each situation, or -1 until it is needed
  std::int64_t lowest_ = 0;   // |x|_1 in this epoch
  Trust trust_;
  int held_ = 0;
  AutoResult result_;
};

}  // namespace

AutoResult learn_auto(Environment& environment, const AutoOptions& options, const Budget& budget) {
  if (environment.shape().state_inputs > most_state_inputs)
    throw InputError("auto takes {} state variables at most, not {}", most_state_inputs,
                     environment.shape().state_inputs);
  if (options.steps < 1) throw InputError("steps is {}, but must be at least 1", options.steps);
  return AutoLearner(environment, options, budget).run();
}

}  // namespace foster
