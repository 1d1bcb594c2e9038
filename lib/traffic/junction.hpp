#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "lib/base/random.hpp"
#include "lib/sim/environment.hpp"
#include "lib/traffic/roads.hpp"

namespace foster {

/// The vehicles an hour, over all lanes, of the demand "light", "medium" or "heavy". Throws InputError for other names.
double named_demand(std::string_view name);

/// A signalled junction with Poisson arrivals, simulated by SUMO. An action gives one phase the next five seconds, of
/// which the first two are yellow if the phase changes. Vehicles that find their lane full wait outside, without limit.
///
/// Inputs: for each lane its queue, halted or outside (these are x); for each lane its moving vehicles; for each phase
///         whether it is green; whether the last step had a yellow.
/// Cost:   the total waiting time in the state left, in seconds: since it last moved for a halted vehicle, and since it
///         arrived for one outside. A step counts as one unit of time.
/// Gives:  the same run for the same seed and version of SUMO, and the same arrivals under every control.
///         Neither memory nor the time of a step grows with the queues outside.
class Junction final : public Environment {
 public:
  static constexpr int step_seconds = 5;
  static constexpr int yellow_seconds = 2;
  /// Where each group of inputs starts.
  static constexpr int queue_inputs = 0;
  static constexpr int moving_inputs = Roads::lanes;
  static constexpr int green_inputs = 2 * Roads::lanes;
  static constexpr int yellow_input = green_inputs + Roads::phases;

  /// Starts empty, with phase 0 green. Throws InputError for a demand out of range, and as open_roads does.
  Junction(double vehicles_per_hour, std::uint64_t seed);

  const Shape& shape() const override { return shape_; }
  std::span<const double> observation() const override { return inputs_; }
  std::span<const std::uint8_t> allowed() const override { return allowed_; }
  double state_cost() override { return waiting_; }
  Step step(int action) override;

 private:
  /// A place in a Poisson stream of arrivals.
  struct Arrival {
    Random random;
    double mean_gap;
    double time = 0;

    void next();
    std::int64_t second() const { return std::int64_t(time); }
  };
  /// The vehicles outside one lane. They are not stored: `oldest` draws again the times that `coming` drew.
  struct Backlog {
    Arrival oldest, coming;
    std::int64_t count = 0;
    std::int64_t waited = 0;
  };

  void show(char light);
  void advance(int seconds);
  void observe(bool yellow);

  Shape shape_;
  std::unique_ptr<Roads> roads_;
  std::vector<Backlog> outside_;
  std::int64_t now_ = 0;
  int phase_ = 0;
  double waiting_ = 0;
  std::array<double, yellow_input + 1> inputs_{};
  std::array<std::uint8_t, Roads::phases> allowed_{1, 1, 1, 1};
};

inline const std::vector<std::string> demand_names{"light", "medium", "heavy"};

}  // namespace foster
