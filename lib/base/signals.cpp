#include "lib/base/signals.hpp"

#include "lib/base/budget.hpp"

namespace foster {

StopOnSignal::StopOnSignal(int signal) : signal_(signal) {
  sigaction(signal, nullptr, &before_);
  if (before_.sa_handler == SIG_IGN) return;
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int number) {
    // `timeout` sends each signal twice at once, to the process and to its group.
    static std::chrono::steady_clock::time_point first;
    const auto now = std::chrono::steady_clock::now();
    if (!interrupted.exchange(true)) first = now;
    if (now - first < std::chrono::milliseconds(200)) return;
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  sigaction(signal, &action, nullptr);
}

StopOnSignal::~StopOnSignal() { sigaction(signal_, &before_, nullptr); }

}  // namespace foster
