#include "lib/cells/moves.hpp"

#include <algorithm>

#include "lib/model/limits.hpp"

namespace foster {

Jump::Jump(SymbolicState map) : map_(std::move(map)) {
  for (int i = 0; i < int(map_.size()); ++i) {
    offset_.push_back(*map_[i].constant().to_int());
    LinearForm form;
    for (const Polynomial::Term& term : map_[i].polynomial().terms()) {
      if (term.coefficient.abs() > limits::magnitude) throw ArithmeticError("an integer overflows");
      form.terms.push_back({term.monomial[0], *term.coefficient.to_int()});
    }
    if (form != LinearForm{{{i, 1}}}) mixed_.emplace_back(i, std::move(form));
  }
}

void Jump::apply(std::span<const Int> from, std::span<Int> to) const {
  for (std::size_t i = 0; i < offset_.size(); ++i) to[i] = from[i] + offset_[i];
  for (const auto& [i, form] : mixed_) {
    to[i] = Int(std::clamp<WideInt>(form.at(from) + offset_[i], -limits::magnitude, limits::magnitude));
  }
}

Int Jump::slope(int of, int along) const {
  for (const auto& [i, form] : mixed_) {
    if (i == of) return form.coefficient(along);
  }
  return of == along ? 1 : 0;
}

Moves::Moves(const Model& model, Budget budget, Arithmetic arithmetic, Expander::Detail detail)
    : model_(&model),
      budget_(std::move(budget)),
      detail_(detail),
      expander_(model),
      landmarks_(model),
      trees_(model.action_count(), CellTree<Move>(arithmetic)) {}

const Jump* Moves::intern(const SymbolicState& map) {
  const auto [entry, added] = jumps_.try_emplace(map, map);
  if (added) {
    bytes_ += 300.0 * double(map.size());
    for (int i = 0; i < model_->state_size(); ++i) {
      landmarks_.note(i, double(entry->second.offset()[i] + entry->second.slope(i, i) * model_->state[i].start));
    }
  }
  return &entry->second;
}

Move Moves::work_out(Probe& probe, int action) {
  const SymbolicState identity = identity_state(*model_);
  budget_.check_time();
  budget_.check_memory(bytes_ += 500);
  if (!Symbolic(*model_, probe, action).is_true(model_->allow, identity)) return {};
  const Expansion expansion = expander_.expand(probe, action, detail_);
  Move move{.allowed = true, .cost = probe.simplified(expansion.cost)};
  for (const auto& [state, weight, is_signed] : expansion.branches) {
    if (state != identity) move.transitions.push_back({intern(state), probe.simplified(weight), is_signed});
  }
  bytes_ += 2.0 * double(move.transitions.size() * sizeof(Move::Transition));
  return move;
}

}  // namespace foster
