#pragma once

#include <bitset>
#include <memory>
#include <string>

namespace foster {

/// The roads of the junction, as SUMO simulates them. All that foster asks of SUMO goes through here.
///
/// Lanes 2p and 2p + 1 face each other and share phase p: north-south through, north-south left, east-west through and
/// east-west left.
class Roads {
 public:
  static constexpr int phases = 4;
  static constexpr int lanes = 2 * phases;
  using LaneSet = std::bitset<lanes>;

  struct Reading {
    int halted = 0;  // vehicles slower than 0.1 m/s
    int moving = 0;
    double waited = 0;  // the seconds since each halted vehicle last moved, summed
  };

  virtual ~Roads() = default;

  /// One letter for each lane: 'G' for green, 'y' for yellow or 'r' for red.
  virtual void show(const std::string& lights) = 0;
  /// Simulates one second, in which a vehicle tries to enter each lane of `wanted`. Gives the lanes where one did.
  /// A lane that was wanted stays wanted until then.
  virtual LaneSet advance(LaneSet wanted) = 0;
  virtual Reading read(int lane) const = 0;
};

/// Whether this program was built with SUMO.
bool has_sumo();

/// Starts SUMO on empty roads. The seed is that of the drivers' behaviour.
/// Throws InputError if SUMO is missing, or while other Roads exist: libsumo runs one simulation in a process.
std::unique_ptr<Roads> open_roads(int seed);

}  // namespace foster
