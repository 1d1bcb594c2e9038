#include "lib/cells/landmarks.hpp"

#include <algorithm>
#include <cmath>

#include "lib/model/limits.hpp"

namespace foster {

Landmarks::Landmarks(const Model& model) : model_(&model) {
  for (const Variable& variable : model.state) reach_.push_back({variable.start, variable.start});
}

void Landmarks::note(int variable, double position) {
  const auto far = double(limits::magnitude);
  const Int at = std::llround(std::clamp(position, -far, far));
  if (variable >= model_->state_size() || !model_->state[variable].range.contains(at)) return;
  reach_[variable] = {std::min(reach_[variable].min, at), std::max(reach_[variable].max, at)};
}

void Landmarks::merge(const Landmarks& other) {
  for (int i = 0; i < int(reach_.size()); ++i) {
    note(i, double(other.reach_[i].min));
    note(i, double(other.reach_[i].max));
  }
}

void Landmarks::note_sign_changes(const Formula& compared, std::span<const Range> box) {
  Point near(box.size());
  for (int i = 0; i < int(box.size()); ++i) near[i] = box[i].clip(model_->variable(i).start);
  std::vector<int> variables = compared.variables();
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  for (const int i : variables) {
    if (compared.is_affine()) {
      note(i, double(near[i]) - compared.at(near) / compared.polynomial().coefficient(Monomial(i)).to_double());
    } else {
      scan(compared, near, i, box[i]);
    }
  }
}

/// Looks at distances that grow by an eighth.
void Landmarks::scan(const Formula& compared, Point point, int variable, const Range& range) {
  const Int from = point[variable];
  for (const Int direction : {1, -1}) {
    point[variable] = from;
    double last = compared.at(point);
    for (Int distance = 1; distance < limits::magnitude; distance += 1 + distance / 8) {
      point[variable] = from + direction * distance;
      if (!range.contains(point[variable])) break;
      const double value = compared.at(point);
      if ((value > 0 && last < 0) || (value < 0 && last > 0)) note(variable, double(point[variable]));
      if (value != 0) last = value;
    }
  }
}

}  // namespace foster
