#include "python/binding/callback_policy.hpp"

#include <fmt/format.h>

#include <numeric>

#include "lib/model/state_space.hpp"
#include "lib/policy/unknown.hpp"

namespace foster::python {
namespace {

constexpr std::size_t largest_batch = 1 << 16;
/// Single precision leaves a sum of probabilities about this far from 1.
constexpr double rounding = 1e-4;

}  // namespace

void CallbackPolicy::ask() {
  const py::ssize_t actions = model_.action_count();
  const auto first = int(std::ssize(answers_) / actions);
  const py::ssize_t rows = asked_.size() - first;
  if (rows == 0) return;
  const py::gil_scoped_acquire lock;
  const auto answer =
      Array<double>::ensure(function_(Array<Int>({rows, py::ssize_t(model_.situation_size())}, asked_[first].data())));
  if (!answer) throw InputError("the policy must return an array of probabilities");
  require_shape(answer, rows, actions, "the policy's probabilities");
  answers_.insert(answers_.end(), answer.data(), answer.data() + answer.size());
}

void CallbackPolicy::anticipate(const StateSpace& states) {
  const std::vector<Model::JointObservation> observations = model_.joint_observations();
  Point situation;
  states.for_each([&](StateIndex /*index*/, const Point& state) {
    for (const Model::JointObservation& observation : observations) {
      situation = state;
      situation.insert(situation.end(), observation.values.begin(), observation.values.end());
      if (asked_.add(situation) + 1 >= std::ssize(answers_) / model_.action_count() + std::ptrdiff_t(largest_batch))
        ask();
    }
  });
  ask();
}

void CallbackPolicy::probabilities(std::span<const Int> situation, std::span<double> out) {
  const std::size_t first = asked_.add(situation) * out.size();
  if (first >= answers_.size()) ask();
  const std::span<const double> given = std::span(answers_).subspan(first, out.size());
  const auto fail = [&](const char* rule) {
    throw InputError("at {}, the policy gives [{}], but {}", model_.describe(situation), fmt::join(given, ", "), rule);
  };
  if (std::ranges::min(given) < 0 || !(std::abs(std::reduce(given.begin(), given.end()) - 1) <= rounding))
    fail("probabilities must be at least 0 and sum to 1");
  std::ranges::transform(given, mask_.at(situation), out.begin(), std::multiplies());
  const double total = std::reduce(out.begin(), out.end());
  if (total < 1 - 2 * rounding) fail("some of those actions are not allowed there; see Model.action_masks");
  for (double& probability : out) probability /= total;
}

nlohmann::json CallbackPolicy::to_json() const { return UnknownPolicy().to_json(); }

}  // namespace foster::python
