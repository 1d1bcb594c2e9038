#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace foster {

/// A step of a proof does not hold, or is beyond what the checker can decide.
class Rejected : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, std::string_view otherwise) {
  if (!holds) throw Rejected(std::string(otherwise));
}

}  // namespace foster
