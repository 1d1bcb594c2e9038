#include "solvers/learn/ppo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "lib/base/error.hpp"
#include "lib/base/files.hpp"
#include "lib/base/json.hpp"
#include "lib/nn/adam.hpp"
#include "solvers/learn/ppo_loss.hpp"
#include "solvers/learn/ppo_settings.hpp"
#include "solvers/learn/rollout.hpp"

namespace foster {
namespace {

using nlohmann::json;

constexpr double actor_gain = 0.01;  // so that the first policy is nearly uniform
constexpr double critic_gain = 1;
constexpr int progress_reports = 20;
constexpr std::uint64_t learner_stream = 0x70706f;  // keeps clear of an environment that has the same seed
constexpr int state_version = 1;
/// Whether going from step `from` to step `to` ends one of `parts` equal parts of a run of `steps`.
bool ends_a_part(std::int64_t from, std::int64_t to, std::int64_t steps, int parts) {
  const auto parts_done = [&](std::int64_t t) { return std::floor(double(t) * parts / double(steps)); };
  return parts_done(to) > parts_done(from);
}

class Learner {
 public:
  Learner(Environment& environment, const PpoOptions& options, const Budget& budget)
      : environment_(environment),
        shape_(environment.shape()),
        options_(options),
        budget_(budget),
        random_(options.seed, learner_stream),
        result_{.actor = {Network::orthogonal({shape_.inputs, shape_.actions, options.hidden}, actor_gain, random_),
                          options.transform, shape_.state_inputs},
                .cost = BatchMeans(options.steps)},
        critic_(Network::orthogonal({shape_.inputs, 1, options.hidden}, critic_gain, random_)),
        actor_adam_(result_.actor.network(), options.adam),
        critic_adam_(critic_, options.adam),
        rollout_(shape_, options.rollout, options.shaping, options.normalise),
        loss_(shape_, options),
        order_(options.rollout) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  PpoResult run(const Resumption& resumption) {
    const double start = budget_.seconds();
    const bool saves = !resumption.file.empty();
    if (saves && std::filesystem::exists(resumption.file)) load(resumption);
    double saved_at = budget_.seconds();
    while (result_.steps < options_.steps && !result_.out_of_budget) {
      try {
        advance(saves);
      } catch (const OutOfBudget&) {
        result_.out_of_budget = true;  // in the middle of an update, and only a whole one can be saved
        break;
      }
      result_.out_of_budget = result_.steps < options_.steps && budget_.expired();
      const bool is_last = result_.out_of_budget || result_.steps == options_.steps;
      if (!saves || (!is_last && budget_.seconds() < saved_at + resumption.seconds)) continue;
      save(resumption);
      saved_at = budget_.seconds();
    }
    result_.seconds = budget_.seconds() - start;
    return std::move(result_);
  }

 private:
  /// One rollout and its update.
  void advance(bool keeps_actions) {
    const std::int64_t before = result_.steps;
    const int steps = int(std::min<std::int64_t>(options_.rollout, options_.steps - before));
    rollout_.collect(environment_, result_.actor, before, steps, random_);
    for (const Environment::Step& step : rollout_.all_steps()) record(step);
    for (const Rollout::Sample& sample : keeps_actions ? rollout_.samples() : std::span<const Rollout::Sample>())
      actions_.push_back(sample.action);
    const bool is_frozen = options_.freeze_after > 0 && result_.steps > options_.freeze_after;
    if (steps == options_.rollout && !is_frozen) update();

    if (ends_a_part(before, result_.steps, options_.steps, options_.checkpoints))
      result_.checkpoints.push_back({result_.steps, result_.actor});
    if (ends_a_part(before, result_.steps, options_.steps, progress_reports)) {
      budget_.progress(fmt::format("step {} of {}: recent cost {:.4g}", result_.steps, options_.steps,
                                   result_.cost.profile(progress_reports).back()));
    }
  }

  void record(const Environment::Step& step) {
    if (result_.steps == options_.steps) return;
    result_.cost.add(step.cost, step.elapsed);
    ++result_.steps;
  }

  void update() {
    Network& actor = result_.actor.network();
    rollout_.estimate_advantages(critic_, options_.gae_lambda);
    for (int epoch = 0; epoch < options_.epochs; ++epoch) {
      std::shuffle(order_.begin(), order_.end(), random_);
      for (int first = 0; first + options_.minibatch <= options_.rollout; first += options_.minibatch) {
        pulse(1000);
        loss_.differentiate(rollout_, std::span(order_).subspan(first, options_.minibatch), actor, critic_);
        if (const double scale = clipping_scale({&actor, &critic_}, options_.gradient_norm); scale > 0) {
          actor_adam_.step(actor, scale);
          critic_adam_.step(critic_, scale);
        } else {
          ++result_.skipped_updates;
        }
      }
    }
    rollout_.standardise(result_.actor);
  }

  json identity(const Resumption& resumption) const {
    return {resumption.environment, describe(options_),    options_.hidden,        options_.checkpoints,
            options_.clip,          options_.value_weight, options_.gradient_norm, options_.adam.epsilon};
  }

  /// The environment is not saved. It is seeded, so the actions taken bring it back, and the costs paid with it.
  void save(const Resumption& resumption) const {
    json state{{"format", "foster-ppo-state"},
               {"version", state_version},
               {"identity", identity(resumption)},
               {"actor", result_.actor.to_json()},
               {"critic", critic_.to_json()},
               {"adam", {actor_adam_.to_json(), critic_adam_.to_json()}},
               {"moments", rollout_.moments()},
               {"random", std::bit_cast<std::uint64_t>(random_)},
               {"order", order_},
               {"skipped", result_.skipped_updates},
               {"profile", result_.cost.profile(10)},
               {"checkpoints", json::array()}};
    for (const auto& [steps, actor] : result_.checkpoints) state["checkpoints"].push_back({steps, actor.to_json()});
    json::binary_t actions;
    for (const int action : actions_) {
      for (int byte = 0; byte < action_bytes(); ++byte) actions.push_back(std::uint8_t(action >> 8 * byte));
    }
    state["actions"] = std::move(actions);
    std::string bytes;
    json::to_cbor(state, bytes);
    write_file(resumption.file, bytes);
  }

  void load(const Resumption& resumption) try {
    const json state = json::from_cbor(read_file(resumption.file));
    if (state.at("format") != "foster-ppo-state" || state.at("version") != state_version)
      throw InputError("this foster does not read its format");
    if (state.at("identity") != identity(resumption))
      throw InputError("it belongs to a run with another model or other settings; remove it, or use another folder");
    result_.actor = Actor::from_json(state.at("actor"));
    critic_ = Network::from_json(state.at("critic"));
    actor_adam_.read(state.at("adam").at(0));
    critic_adam_.read(state.at("adam").at(1));
    random_ = std::bit_cast<Random>(state.at("random").get<std::uint64_t>());
    result_.skipped_updates = state.at("skipped");
    for (const json& saved : state.at("checkpoints"))
      result_.checkpoints.push_back({saved.at(0), Actor::from_json(saved.at(1))});
    const std::vector<int> order = state.at("order");
    const std::vector<Rollout::Moments> moments = state.at("moments");
    if (!std::ranges::is_permutation(order, order_) || moments.size() != rollout_.moments().size())
      throw InputError("it is damaged");
    order_ = order;
    rollout_.moments() = moments;
    replay(state.at("actions").get_binary());
    if (state.at("profile") != json(result_.cost.profile(10))) throw InputError("its actions no longer give its costs");
  } catch (const json::exception& error) {
    throw InputError("cannot resume from {}: it is cut or damaged ({})", resumption.file.string(), cause_of(error));
  } catch (const InputError& error) {
    throw InputError("cannot resume from {}: {}", resumption.file.string(), error.what());
  }

  void replay(const json::binary_t& bytes) {
    for (std::size_t first = 0; first + action_bytes() <= bytes.size(); first += action_bytes()) {
      int& action = actions_.emplace_back();
      for (int byte = 0; byte < action_bytes(); ++byte) action |= bytes[first + byte] << 8 * byte;
      record(environment_.step(action));
      if (const auto* interlude = environment_.interlude())
        std::ranges::for_each(*interlude, [this](const Environment::Step& step) { record(step); });
    }
  }

  int action_bytes() const { return shape_.actions <= 256 ? 1 : 3; }

  Environment& environment_;
  const Environment::Shape& shape_;
  const PpoOptions& options_;
  const Budget& budget_;
  Random random_;
  PpoResult result_;
  Network critic_;
  Adam actor_adam_, critic_adam_;
  Rollout rollout_;
  PpoLoss loss_;
  std::vector<int> order_;
  std::vector<int> actions_;  // every one taken, if the run is saved
};

}  // namespace

PpoResult learn_ppo(Environment& environment, const PpoOptions& options, const Budget& budget,
                    const Resumption& resumption) {
  options.validate();
  const double units = std::reduce(options.hidden.begin(), options.hidden.end(), double(environment.shape().actions));
  budget.check_memory(units * (16.0 * options.minibatch + 8.0 * options.rollout + 24.0 * options.hidden.back()));
  const PulseScope scope(budget);
  return Learner(environment, options, budget).run(resumption);
}

}  // namespace foster
