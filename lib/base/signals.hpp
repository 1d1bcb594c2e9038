#pragma once

#include <csignal>

namespace foster {

/// While it lives, the first of these signals makes every budget expire, so that the work ends with what it has. A
/// second one has its default effect. A signal that the process was told to ignore stays ignored.
class StopOnSignal {
 public:
  explicit StopOnSignal(int signal);
  ~StopOnSignal();
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;

 private:
  int signal_;
  struct sigaction before_ {};
};

}  // namespace foster
