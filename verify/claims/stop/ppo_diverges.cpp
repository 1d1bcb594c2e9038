#include "lib/model/model.hpp"
#include "verify/claims/experiment.hpp"

namespace foster {
namespace {

Experiment design_ppo_diverges(const Trial& trial) {
  const Arm ppo = Arm::ppo();
  const Arm normalised = ppo.with("PPO, normalised", {{"normalise", "yes"}});
  // The paper gives no length for an episode. In one of 1,000 steps the truncation could never bind.
  const Arm resets = ppo.with("trained with resets",
                              {{"reset-every", "10000"}, {"freeze-after", std::to_string(trial.settings.steps / 2)}});
  Experiment experiment{
      .pictures = {{"Common remedies. Those with resets are tested without, from half way.",
                    {ppo, normalised, ppo.with("PPO, bounded", {{"transform", "tanh"}, {"cost", "reciprocal"}}), resets,
                     resets.with("with resets, truncated", {{"truncate", "1000"}})}},
                   {"Other costs in the place of the true one."},
                   {"The true cost, with a fixed multiple of the stability cost."}}};
  for (const std::string transform : {"identity", "symlog"}) {
    for (const std::string cost : {"gaussian", "gaussian-ahead"}) {
      if (cost == "gaussian" || std::ssize(trial.model.x_slots()) == trial.model.action_count())
        experiment.pictures[1].arms.push_back(
            ppo.with(fmt::format("{}, {}", cost, transform), {{"cost", cost}, {"transform", transform}}));
    }
    for (const std::string weight : {"0.2", "0.5", "1"}) {
      experiment.pictures[2].arms.push_back(
          ppo.with(fmt::format("weight {}, {}", weight, transform),
                   {{"potential", "cost"}, {"cost", "plain"}, {"potential-weight", weight}, {"transform", transform}}));
    }
  }
  if (trial.settings.variants == "table") experiment.pictures.resize(1);
  if (trial.settings.variants == "appendices") experiment.pictures.erase(experiment.pictures.begin());
  for (const Experiment::Picture& picture : experiment.pictures) {
    for (const Arm& arm : picture.arms) experiment.expect_diverges(arm);
  }
  return experiment;
}

}  // namespace

extern const Claim stop_ppo_diverges = experiment_claim<design_ppo_diverges>(
    "stop.ppo-diverges", "Plain PPO diverges, and so do the usual remedies and other choices of cost.",
    "Each learner of the paper's Table 1 and Appendices F and G must diverge, or of the part that `variants` names.",
    {"variants"});

}  // namespace foster
