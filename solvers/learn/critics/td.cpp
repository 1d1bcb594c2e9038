#include <nlohmann/json.hpp>

#include "lib/policy/table.hpp"
#include "solvers/exact/reach.hpp"
#include "solvers/learn/critics/replay.hpp"

namespace foster {
namespace {

/// The first policy, tilted by a logit for each situation met and each action.
class Logits : public Policy {
 public:
  Logits(const Task& task, const PointNumbers& situations) : task_(task), situations_(situations), mask_(task.model) {}

  void probabilities(std::span<const Int> situation, std::span<double> out) override {
    const std::size_t number = situations_.find(situation);
    const bool is_known = number < table.size() / out.size();
    const std::span<const std::uint8_t> allowed = mask_.at(situation);
    own_.resize(out.size());
    for (std::size_t a = 0; a < out.size(); ++a)
      own_[a] = allowed[a] == 0 ? -infinity : is_known ? table[number * out.size() + a] : 0;
    task_.first->probabilities(situation, out);
    tilt(out, own_);
  }
  void add_landmarks(std::span<const Int> /*situation*/, Landmarks& /*landmarks*/) override {}
  nlohmann::json to_json() const override { throw std::logic_error("only the table made from the logits is saved"); }

  Vector table;

 private:
  const Task& task_;
  const PointNumbers& situations_;
  ActionMask mask_;
  Vector own_;
};

class TdCritic : public LearnedCritic {
 public:
  explicit TdCritic(const Task& task)
      : task_(task), replay_(task), logits_(std::make_shared<Logits>(task, replay_.situations())) {}

  double evaluate() override { return replay_.learn(logits_); }

  void q(std::span<const Int> situation, std::span<double> out) override {
    const int number = replay_.situations().find(situation);
    std::ranges::fill(out, 0);
    if (number >= 0) replay_.advantages(number, out);
  }

  void descend(double step) override {
    const PointNumbers& situations = replay_.situations();
    const std::vector<int> x_slots = task_.model.x_slots();
    Vector advantages(task_.model.action_count());
    logits_->table.resize(situations.size() * advantages.size());
    for (int s = 0; s < situations.size(); ++s) {
      replay_.advantages(s, advantages);
      add_multiple(std::span(logits_->table).subspan(s * advantages.size(), advantages.size()),
                   -step / task_.scale.at(x_slots, situations[s]), advantages);
    }
  }

  /// A table on the states met.
  PolicyPtr inner() override {
    const Model& model = task_.model;
    const PointNumbers& situations = replay_.situations();
    Box box;
    for (int s = 0; s < situations.size(); ++s)
      box = hull_with(std::move(box), situations[s].first(model.state_size()));
    const LineNumbers lines(box, longest_side(box));
    std::vector<StateSpace::Segment> segments;
    for (int s = 0; s < situations.size(); ++s)
      segments.push_back({lines.line(situations[s]), {situations[s][lines.axis()], situations[s][lines.axis()]}});
    const Patterns patterns(model, task_.budget);
    PolicyTable table{std::make_shared<const StateSpace>(lines, std::move(segments)), patterns.observations()};
    Vector choice;
    table.space->for_each([&](StateIndex, const Point& state) {
      action_probabilities(patterns, *logits_, state, choice);
      table.push_back(&choice);
    });
    return std::make_shared<TablePolicy>(model, std::move(table), task_.first);
  }

 private:
  const Task& task_;
  Replay replay_;
  std::shared_ptr<Logits> logits_;
};

}  // namespace

std::unique_ptr<LearnedCritic> make_td_critic(const Task& task) { return std::make_unique<TdCritic>(task); }

}  // namespace foster
