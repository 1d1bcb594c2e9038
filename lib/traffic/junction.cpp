#include "lib/traffic/junction.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"

namespace foster {
namespace {

/// Each lane's share of the demand.
constexpr std::array<double, Roads::lanes> shares{0.22, 0.19, 0.08, 0.07, 0.17, 0.15, 0.07, 0.05};
/// Learners number their streams from 0, and may have the same seed.
constexpr std::uint64_t first_stream = 1000;

}  // namespace

double named_demand(std::string_view name) {
  constexpr std::array vehicles_per_hour{1000, 1400, 1700};
  const auto found = std::ranges::find(demand_names, name);
  if (found == demand_names.end()) throw InputError("unknown demand '{}'{}", name, suggest(name, demand_names));
  return vehicles_per_hour[found - demand_names.begin()];
}

void Junction::Arrival::next() { time -= mean_gap * std::log1p(-random.uniform()); }

Junction::Junction(double vehicles_per_hour, std::uint64_t seed) {
  if (std::isnan(vehicles_per_hour) || vehicles_per_hour < 1 || vehicles_per_hour > 1e5)
    throw InputError("the demand is {} vehicles an hour, and must be from 1 to 100,000", vehicles_per_hour);
  shape_ = {.inputs = int(inputs_.size()), .state_inputs = int(inputs_.size()), .actions = Roads::phases};
  for (int lane = 0; lane < Roads::lanes; ++lane) {
    shape_.x.push_back(queue_inputs + lane);
    Arrival first{Random(seed, first_stream + lane), 3600 / (vehicles_per_hour * shares[lane])};
    first.next();
    outside_.push_back({first, first});
  }
  roads_ = open_roads(int(Random(seed, first_stream + Roads::lanes)() >> 34));
  show('G');
  observe(false);
}

Environment::Step Junction::step(int action) {
  if (action < 0 || action >= Roads::phases) throw InputError("the phase is {}, and must be from 0 to 3", action);
  const Step paid{.cost = waiting_};
  const bool change = action != phase_;
  if (change) {
    show('y');
    advance(yellow_seconds);
    phase_ = action;
    show('G');
  }
  advance(change ? step_seconds - yellow_seconds : step_seconds);
  observe(change);
  return paid;
}

/// Shows `light` to the lanes of the current phase, and red to the rest.
void Junction::show(char light) { roads_->show(std::string(Roads::lanes, 'r').replace(2 * phase_, 2, 2, light)); }

void Junction::advance(int seconds) {
  for (const std::int64_t end = now_ + seconds; now_ < end; ++now_) {
    Roads::LaneSet wanted;
    for (int lane = 0; lane < Roads::lanes; ++lane) {
      Backlog& backlog = outside_[lane];
      for (; backlog.coming.second() <= now_; backlog.coming.next()) ++backlog.count;
      wanted[lane] = backlog.count > 0;
    }
    const Roads::LaneSet entered = roads_->advance(wanted);
    for (int lane = 0; lane < Roads::lanes; ++lane) {
      Backlog& backlog = outside_[lane];
      if (entered[lane]) {
        --backlog.count;
        backlog.waited -= now_ - backlog.oldest.second();
        backlog.oldest.next();
      }
      backlog.waited += backlog.count;
    }
  }
}

void Junction::observe(bool yellow) {
  waiting_ = 0;
  for (int lane = 0; lane < Roads::lanes; ++lane) {
    const Roads::Reading reading = roads_->read(lane);
    inputs_[queue_inputs + lane] = double(reading.halted + outside_[lane].count);
    inputs_[moving_inputs + lane] = reading.moving;
    waiting_ += reading.waited + double(outside_[lane].waited);
  }
  for (int phase = 0; phase < Roads::phases; ++phase) inputs_[green_inputs + phase] = double(phase == phase_);
  inputs_[yellow_input] = double(yellow);
}

}  // namespace foster
