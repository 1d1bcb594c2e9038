#pragma once

#include <algorithm>
#include <span>

#include "lib/cells/probe.hpp"

namespace foster {

/// The oracle of one point.
struct AtPoint {
  std::span<const Int> point;
  bool operator()(const Test& test) const { return test.holds(point); }
};

/// The oracle that passes each test on to another probe, so that its cell lies within the one found.
struct Within {
  Probe& probe;
  bool operator()(const Test& test) const { return probe.decide(test); }
};

/// The oracle of one point, which also shortens `length` to the number of points that get the same answers, from this
/// one on along `axis` in a direction of +1 or -1.
struct AlongLine {
  std::span<const Int> point;
  int axis;
  int direction;
  Int& length;

  bool operator()(const Test& test) const {
    const WideInt margin = test.form.at(point) - test.threshold;
    const Int slope = direction * test.form.coefficient(axis);
    if (margin >= 0 && slope < 0) length = Int(std::min<WideInt>(length, margin / -slope + 1));
    if (margin < 0 && slope > 0) length = Int(std::min<WideInt>(length, (-margin - 1) / slope + 1));
    return margin >= 0;
  }
};

/// Answers for one joint observation, and passes the other tests on. An observation is read only by pinning it, so
/// no test mixes it with another variable.
template <class Choose>
struct Observing {
  const Choose& others;
  std::span<const Int> observation;
  int state_size;

  bool operator()(const Test& test) const {
    const int position = test.form.terms[0].variable - state_size;
    return 0 <= position && position < int(observation.size()) ? observation[position] >= test.threshold : others(test);
  }
};

}  // namespace foster
