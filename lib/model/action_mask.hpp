#pragma once

#include <cstdint>
#include <span>

#include "lib/base/memo.hpp"
#include "lib/model/model.hpp"

namespace foster {

/// Says which actions a situation allows.
class ActionMask {
 public:
  explicit ActionMask(const Model& model);

  /// One flag for each action, valid until the next call. Throws Fault if none is allowed.
  std::span<const std::uint8_t> at(std::span<const Int> situation) {
    return memo_.at(situation, [&](std::span<std::uint8_t> flags) { work_out(situation, flags); });
  }

 private:
  void work_out(std::span<const Int> situation, std::span<std::uint8_t> flags);

  const Model* model_;
  Point slots_;
  Memo<std::uint8_t> memo_;
};

}  // namespace foster
