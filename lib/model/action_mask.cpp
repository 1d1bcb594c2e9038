#include "lib/model/action_mask.hpp"

#include <algorithm>

#include "lib/model/evaluate.hpp"
#include "lib/model/fault.hpp"

namespace foster {
namespace {

/// The slots of the situation that `allow` reads.
std::vector<int> deciding_slots(const Model& model) {
  std::vector<int> slots = model.graph.reads(model.allow.node);
  std::erase_if(slots, [&](int slot) { return slot >= model.situation_size(); });
  return slots;
}

}  // namespace

ActionMask::ActionMask(const Model& model)
    : model_(&model), slots_(model.slot_count()), memo_(deciding_slots(model), model.action_count()) {}

void ActionMask::work_out(std::span<const Int> situation, std::span<std::uint8_t> flags) {
  std::ranges::copy(situation, slots_.begin());
  for (int action = 0; action < int(flags.size()); ++action) {
    model_->set_action(action, slots_);
    const double value =
        located(model_->allow, [&] { return evaluate_quickly(model_->graph, model_->allow.node, slots_); });
    flags[action] = value != 0 ? 1 : 0;
  }
  if (std::ranges::count(flags, 1) == 0) throw Fault::no_action(*model_);
}

}  // namespace foster
