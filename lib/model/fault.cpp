#include "lib/model/fault.hpp"

#include "lib/model/limits.hpp"

namespace foster {

Fault Fault::negative(const Expression& weight, std::string_view kind) {
  return {weight.place, fmt::format("this {} is negative", kind)};
}

Fault Fault::above_one(const Expression& probability) { return {probability.place, "this probability is above 1"}; }

Fault Fault::outcomes_above_one(const Event& event) {
  return {event.outcomes.back().probability.place, "the probabilities of these outcomes sum to more than 1"};
}

Fault Fault::table_is_no_law(const Draw& draw) { return {draw.place, "these probabilities do not sum to 1"}; }

Fault Fault::not_integer(const Update& update, const Variable& variable) {
  return {update.value.place, fmt::format("this takes {} off the integers", variable.name)};
}

Fault Fault::out_of_range(const Update& update, const Variable& variable, bool above) {
  if (above ? !variable.range.has_max() : !variable.range.has_min()) {
    return {update.slot.place, fmt::format("{} overflows the largest size, {}", variable.name, limits::magnitude)};
  }
  return {update.slot.place,
          fmt::format("this takes {} {} of {}", variable.name, above ? "above its max" : "below its min",
                      above ? variable.range.max : variable.range.min)};
}

Fault Fault::no_action(const Model& model) { return {model.allow.place, "no decision is allowed"}; }

Fault Fault::no_weight(const Expression& weight) { return {weight.place, "every allowed action has weight 0"}; }

Fault Fault::under(const Model& model, std::span<const Int> slots) const {
  if (model.decisions.empty()) return *this;
  return {place_, fmt::format("{} when {}", what(), model.describe(slots, model.situation_size()))};
}

InputError Fault::at(const Model& model, std::span<const Int> situation) const {
  return place_.error(fmt::format("{}, in the reachable state {}", what(), model.describe(situation)));
}

}  // namespace foster
