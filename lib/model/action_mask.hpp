#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/model/model.hpp"

namespace foster {

/// Says which actions a situation allows.
class ActionMask {
 public:
  explicit ActionMask(const Model& model);

  /// One flag for each action, valid until the next call. Throws Fault if none is allowed.
  std::span<const std::uint8_t> at(std::span<const Int> situation) {
    if (!settled_) update(situation);
    return flags_;
  }

 private:
  void update(std::span<const Int> situation);

  const Model* model_;
  bool varies_ = false;
  bool settled_ = false;
  Point slots_;
  std::vector<std::uint8_t> flags_;
};

}  // namespace foster
