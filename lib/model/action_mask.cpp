#include "lib/model/action_mask.hpp"

#include <algorithm>

#include "lib/model/evaluate.hpp"
#include "lib/model/fault.hpp"

namespace foster {

ActionMask::ActionMask(const Model& model) : model_(&model), slots_(model.slot_count()), flags_(model.action_count()) {
  const std::vector<int> read = model.graph.reads(model.allow.node);
  varies_ = !read.empty() && read.front() < model.situation_size();
}

void ActionMask::update(std::span<const Int> situation) {
  std::ranges::copy(situation, slots_.begin());
  for (int action = 0; action < int(flags_.size()); ++action) {
    model_->set_action(action, slots_);
    const double value =
        located(model_->allow, [&] { return evaluate_quickly(model_->graph, model_->allow.node, slots_); });
    flags_[action] = value != 0 ? 1 : 0;
  }
  if (std::ranges::count(flags_, 1) == 0) throw Fault::no_action(*model_);
  settled_ = !varies_;
}

}  // namespace foster
